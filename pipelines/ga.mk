# Runs a job from its data to its results. Run the same command again to resume.
#
#   make -f ga.mk JOB=job.yaml OUT=dir [DEVICE=auto|cpu|gpu] [THREADS=n] [SIMD=s] [-j n]
#   make -f ga.mk INPUT=training-file OUT=dir
#
# The number of epochs may not be known in advance, and file times cannot tell whether a stage is
# complete. So ga-status reads the checkpoints and names one step, this file calls itself inside
# OUT to take it, and so on until the step is the report.

dry_run := $(strip $(foreach flag,n q t,$(findstring $(flag),$(firstword -$(MAKEFLAGS)))))
MAKEFLAGS += --no-builtin-rules --no-print-directory
.SUFFIXES:
.PHONY: all epoch report

# Paths reach the shell only as quoted environment variables, so no character in them is special.
# A variable that Make merely inherits, as another program's OUT might be, is ignored.
given = $(if $(filter command,$(origin $1)),$(value $1),$(value GA_$1))

ifndef GA_SHARDS # called by the user

export GA_JOB := $(call given,JOB)
export GA_INPUT := $(call given,INPUT)
export GA_OUT := $(call given,OUT)
export GA_DEVICE := $(or $(call given,DEVICE),auto)
export GA_THREADS := $(call given,THREADS)
export GA_SIMD := $(call given,SIMD)
MAKEOVERRIDES :=
unexport JOB INPUT OUT

ifneq ($(if $(GA_JOB),1)$(if $(GA_INPUT),1)$(if $(GA_OUT),-out),1-out)
$(error give OUT=directory and either JOB=job.yaml or INPUT=training-file)
endif
ifneq ($(words $(GA_DEVICE)) $(filter auto cpu gpu,$(GA_DEVICE)),1 $(GA_DEVICE))
$(error DEVICE must be auto, cpu or gpu, not '$(GA_DEVICE)')
endif

# The executables are in ../build/bin in a checkout, and in ../../bin beside share/gapipe.
quote = '$(subst ','\'',$1)'
export GA_MAKEFILE := $(shell realpath -- $(call quote,$(strip $(MAKEFILE_LIST))))
export GA_BIN := $(shell here=$$(dirname $(call quote,$(GA_MAKEFILE))); \
  for bin in "$$here/../build/bin" "$$here/../../bin"; do \
    [ -x "$$bin/ga-prep" ] && realpath "$$bin" && break; \
  done)
ifeq ($(GA_BIN),)
$(error gapipe is not built; run pipelines/quickstart.sh)
endif

prepare = "$$GA_BIN/ga-prep" --run "$$GA_OUT" $(if $(GA_JOB),-- "$$GA_JOB",--input "$$GA_INPUT")

# ga-prep runs every time: it is quick, and it alone can tell whether the job or data changed.
# make -n, -q and -t would run the loop too. Under -i, a failure shows only as a repeated step.
all:
	@$(prepare)
ifeq ($(dry_run),)
	@last=; while step=$$("$$GA_BIN/ga-status" --next -- "$$GA_OUT") || exit; do \
	  [ "$$step" != "$$last" ] || exit; last=$$step; \
	  $(MAKE) -C "$$GA_OUT" -f "$$GA_MAKEFILE" $$step || exit; \
	  case $$step in report*) exit;; esac; \
	done
else
	@: then, in OUT, each step that ga-status --next names: ga-evolve, ga-migrate, ga-report
endif

else # called in OUT, for one step

shards := $(shell seq -f 's%04g' 0 $$(($(GA_SHARDS) - 1)))
previous := $(shards:%=pop/$(GA_FROM)-%.pop.gz)
start := $(if $(GA_FROM),$(if $(GA_MIGRATE),migrated,pop)/$(GA_FROM)-%.pop.gz)
shard_number = $(*:s%=%)

epoch: $(shards:%=pop/$(GA_TO)-%.pop.gz)
	@$(if $(GA_MIGRATE),rm -f migrated/$(GA_FROM)-s*.pop.gz)

# ga-evolve names the file itself: a run that stalls ends before GA_TO.
pop/$(GA_TO)-%.pop.gz: $(start) | pop
	@"$$GA_BIN/ga-evolve" problem.bin --job run-settings.yaml --shard $(shard_number) \
	  $(if $(start),--from $<) --device $(GA_DEVICE) -o pop \
	  $${GA_THREADS:+--threads "$$GA_THREADS"} $${GA_SIMD:+--simd "$$GA_SIMD"}

.SECONDARY: $(shards:%=migrated/$(GA_FROM)-%.pop.gz)
migrated/$(GA_FROM)-%.pop.gz: $(previous) | migrated
	@"$$GA_BIN/ga-migrate" problem.bin pop/$(GA_FROM)-s????.pop.gz --shard $(shard_number) -o $@

pop migrated:
	@mkdir -p $@

# Like ga-prep, ga-report runs every time and leaves alone the files that would not change.
report:
	@"$$GA_BIN/ga-report" problem.bin pop/$(GA_FROM)-s????.pop.gz -o .
	@printf 'ga.mk: the results are in %s\n' "$$GA_OUT" >&2

endif
