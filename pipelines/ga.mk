# Runs a job from its data to its results. Run the same command again to resume.
#
#   make -f ga.mk JOB=job.yaml OUT=dir [DEVICE=auto|cpu|gpu] [-j n]
#   make -f ga.mk INPUT=training-file OUT=dir
#
# Also THREADS, SIMD, MAX_TIME and SAVE_EVERY, as ga-run --help describes them.
#
# The number of epochs may not be known in advance, and file times cannot tell whether a stage is
# complete. So ga-run locks OUT, reads its checkpoints, and calls this file again for each step.
# Every target is phony: each tool writes its file whole or not at all, and Make must delete none.

dry_run := $(strip $(foreach flag,n q t,$(findstring $(flag),$(firstword -$(MAKEFLAGS)))))
MAKEFLAGS += --no-builtin-rules --no-print-directory
.SUFFIXES:

ifndef GA_STEP # Called by the user.

# Paths reach the shell only as quoted environment variables, so no character in them is special.
# A variable that Make merely inherits, as another program's OUT might be, is ignored.
# Only some shells expand the ~ in OUT=~/dir.
at_home = $(if $(filter ~/%,$(firstword $1)),$(HOME)$(subst <start>~,,<start>$1),$1)
given = $(if $(filter command,$(origin $1)),$(call at_home,$(value $1)))
variables := JOB INPUT OUT DEVICE THREADS SIMD MAX_TIME SAVE_EVERY
$(foreach name,$(variables),$(eval export GA_$(name) := $$(call given,$(name))))
# Only a warning, and only at the top: an outer Make passes its own variables on.
unknown := $(strip $(foreach name,$(filter-out $(variables),$(.VARIABLES)), \
  $(if $(filter command,$(origin $(name))),$(name))))
ifneq ($(and $(unknown),$(filter 0,$(MAKELEVEL))),)
$(warning ignored $(unknown); the variables are $(variables))
endif
unexport $(variables)
MAKEOVERRIDES :=

ifneq ($(if $(GA_JOB),1)$(if $(GA_INPUT),1)$(if $(GA_OUT),-out),1-out)
$(error give OUT=directory and either JOB=job.yaml or INPUT=training-file)
endif
ifneq ($(filter-out auto cpu gpu,$(GA_DEVICE)),)
$(error DEVICE must be auto, cpu or gpu, not '$(GA_DEVICE)')
endif

# The executables are in ../build/bin in a checkout, and in ../../bin beside share/gapipe.
this_file := $(subst <start>,,$(subst <start> ,,<start>$(MAKEFILE_LIST)))
quote = '$(subst ','\'',$1)'
export GA_MAKE := $(MAKE)
export GA_MAKEFILE := $(shell realpath -- $(call quote,$(this_file)))
export GA_BIN := $(shell here=$$(dirname $(call quote,$(GA_MAKEFILE))); \
  for bin in "$$here/../build/bin" "$$here/../../bin"; do \
    [ -x "$$bin/ga-run" ] && realpath "$$bin" && break; \
  done)
ifeq ($(GA_BIN),)
$(error gapipe is not built; run pipelines/quickstart.sh)
endif

option = $(if $(GA_$1),--$2 "$$GA_$1")
run = exec "$$GA_BIN/ga-run" --makefile "$$GA_MAKEFILE" $(call option,JOB,job) \
  $(call option,INPUT,input) $(call option,OUT,output) $(call option,DEVICE,device) \
  $(call option,THREADS,threads) $(call option,SIMD,simd) $(call option,MAX_TIME,max-time) \
  $(call option,SAVE_EVERY,save-every)

# The + shares the job slots of -j with the steps, but would also run under -n, -q and -t.
.PHONY: all
all:
ifeq ($(dry_run),)
	+@$(run)
else
	@$(run)
endif

else # Called by ga-run, for one step. Recipes use exec, so that signals reach the tools.

shard_number = $(@:s%=%)
previous = $(if $(GA_FROM),pop/$(GA_FROM)-s[0-9][0-9][0-9][0-9].pop.gz)
start = $(if $(GA_MIGRATE),migrated,pop)/$(GA_FROM)-$@.pop.gz
folders = pop $(if $(GA_MIGRATE),migrated)
absent_folders = $(filter-out $(wildcard $(folders)),$(folders))

.PHONY: epoch solve report $(GA_SHARDS)

# These run inside OUT. GA_SHARDS are those that have yet to finish the epoch.
epoch: $(GA_SHARDS)
	@:

ifneq ($(GA_IN_BATCHES),) # A problem that is a stage of its own has one epoch.

$(GA_SHARDS):
	@exec "$$GA_BIN/ga-batch" . --shard $(shard_number) $(GA_EVOLVE_OPTIONS) $(GA_THREAD_OPTION)

report:
	@exec "$$GA_BIN/ga-batch" . --report

else

$(GA_SHARDS):
	@$(if $(absent_folders),mkdir -p $(absent_folders))
ifneq ($(GA_MIGRATE),)
	@exec "$$GA_BIN/ga-migrate" problem.bin $(previous) --shard $(shard_number) \
	  $(GA_THREAD_OPTION) -o $(start)
endif
	@exec "$$GA_BIN/ga-evolve" problem.bin --job run-settings.yaml --shard $(shard_number) \
	  $(if $(GA_FROM),--from $(start)) $(GA_EVOLVE_OPTIONS) $(GA_THREAD_OPTION) -o pop

solve:
	@exec "$$GA_BIN/ga-solve" problem.bin --job run-settings.yaml $(GA_THREAD_OPTION) \
	  -o $(GA_SOLUTION)

report: $(GA_SOLVE)
	@exec "$$GA_BIN/ga-report" problem.bin $(previous) $(GA_SOLUTION) $(GA_THREAD_OPTION) \
	  --memo .report.memo -o .

endif
endif
