"""Every workload, by set and by name. NAME.dcg is its source."""

import first_set
import second_set

SETS = {"first": first_set.WORKLOADS, "second": second_set.WORKLOADS}
WORKLOADS = first_set.WORKLOADS | second_set.WORKLOADS
