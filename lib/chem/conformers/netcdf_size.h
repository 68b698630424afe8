/* libnetcdf reads the missing end of a classic file as zeros, and has no call that tells where the
 * data should end. So this walks the header, as the NetCDF Classic Format Specification lays it
 * out. */
#ifndef GA_CONFORMERS_NETCDF_SIZE_H
#define GA_CONFORMERS_NETCDF_SIZE_H

#include "lib/base/base.h"

/* Fails if a classic file is shorter than its header says. HDF5 checks NetCDF-4 files itself. */
GA_CHECKED bool ga_check_netcdf_size(const char *path, struct ga_error *error);

#endif
