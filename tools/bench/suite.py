"""Every workload, by set and by name. NAME.dcg is its source."""

import first_set
import half_set
import second_set

SETS = {"first": first_set.WORKLOADS, "second": second_set.WORKLOADS, "half": half_set.WORKLOADS}
CPU_SETS = ["first", "second"]  # what the race runs unless it is told otherwise
WORKLOADS = first_set.WORKLOADS | second_set.WORKLOADS | half_set.WORKLOADS
