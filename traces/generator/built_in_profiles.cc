#include "traces/generator/built_in_profiles.h"

namespace ampflow::traces {
namespace {

constexpr std::string_view kMixed =
    R"(# A warehouse day. AWTs run out once, when a late batch meets the morning's reports.
[trace]
hours = 24
day_shape = [0.4, 0.4, 0.4, 0.4, 0.4, 0.5, 0.6, 0.9, 1.4, 1.8, 2.3, 1.8,
             1.4, 1.5, 1.7, 1.6, 1.4, 1.2, 1.0, 0.8, 0.7, 0.6, 0.6, 0.5]

[system]
nodes = 42
amps_per_node = 24
cores_per_node = 12

[awt]
expedited_reserve = 2

[workload.tactical]
priority = "tactical"

[workload.dashboards]
priority = "high"

[workload.tpump]
priority = "high"

[class.lookups]
workload = "tactical"
per_hour = 3500
steps = ["single"]
median_s = 0.018
p99_s = 0.12
max_s = 0.5
parse_s = 0.002
cpu = 0.3
table = "customer"
sessions = 64

[class.orders]
workload = "tactical"
per_hour = 500
steps = ["single", "dml"]
median_s = 0.02
p99_s = 0.12
max_s = 0.5
parse_s = 0.002
cpu = 0.3
table = "orders"
sessions = 32

[class.dashboards]
per_hour = 2800
steps = ["merge"]
median_s = 0.16
p99_s = 4.6
max_s = 60
parse_s = 0.01
cpu = 0.055
io_mb_per_s = 2
rows = 200

[class.reports]
per_hour = 500
steps = ["lock", "redistribute", "all", "merge"]
shares = [0, 3, 4, 1]
median_s = 2.4
p99_s = 100
max_s = 600
parse_s = 0.05
cpu = 0.035
io_mb_per_s = 4
bynet_mb_per_s = 2
skew = 15
rows = 20000
table = "mart"
tables = 400
lock = "access"

[class.etl]
per_hour = 680
day_shape = [1.4, 1.4, 1, 0.8, 0.7, 0.7, 0.8, 1.2]
steps = ["lock", "redistribute", "all", "end"]
shares = [0, 5, 4, 1]
median_s = 2.8
p99_s = 220
max_s = 900
parse_s = 0.03
cpu = 0.025
io_mb_per_s = 4
bynet_mb_per_s = 2
skew = 10
table = "mart"
tables = 400
lock = "write"

[class.late_batch]
workload = "etl"
per_hour = 1200
day_shape = [1]
from_hour = 7
until_hour = 7.075
arrivals = "even"
steps = ["redistribute", "all", "end"]
shares = [5, 4, 1]
median_s = 50
p99_s = 100
max_s = 120
parse_s = 0.03
cpu = 0.055
io_mb_per_s = 4
bynet_mb_per_s = 2
skew = 10

[class.fastloads]
workload = "loads"
per_hour = 3
day_shape = [1]
until_hour = 7.5
arrivals = "even"
steps = ["fastload_load", "fastload_end"]
shares = [3, 1]
median_s = 500
p99_s = 1500
max_s = 1800
cpu = 0.02
table = "stage"
tables = 40

[class.multiloads]
workload = "loads"
per_hour = 2
day_shape = [1]
from_hour = 1
until_hour = 7.5
arrivals = "even"
steps = ["multiload_acquire", "multiload_apply"]
median_s = 700
p99_s = 1800
max_s = 2400
cpu = 0.02
table = "history"
tables = 20
target_tables = 2

[class.fastexports]
workload = "exports"
per_hour = 2
day_shape = [1]
from_hour = 18
steps = ["fastexport_select", "fastexport_send"]
shares = [1, 2]
median_s = 300
p99_s = 1200
max_s = 1800
cpu = 0.03

[class.trickle]
workload = "tpump"
per_hour = 0.5
day_shape = [1]
arrivals = "even"
steps = ["stream"]
median_s = 0.002
cpu = 0.3
table = "clicks"
rows = 100000
sessions = 8
pack = 100
serialize = true
rate = 60000
)";

constexpr std::string_view kMonthEnd =
    R"(# The last day of the month: the mixed day with a fifth more work, and the books to close by evening.
[trace]
base = "mixed"
scale = 1.2

[class.closing]
per_hour = 230
day_shape = [1]
from_hour = 14
until_hour = 17
steps = ["lock", "redistribute", "redistribute", "all", "end"]
shares = [0, 3, 3, 3, 1]
median_s = 60
p99_s = 600
max_s = 1800
parse_s = 0.1
cpu = 0.08
skew = 30
table = "ledger"
tables = 60
lock = "write"
)";

constexpr std::string_view kTpump =
    R"(# A day of nothing but TPump: inserts with unique keys, and updates of a table with popular ones.
[trace]
hours = 24

[system]
nodes = 4
amps_per_node = 24
cores_per_node = 12

[class.inserts]
per_hour = 2
arrivals = "even"
steps = ["stream"]
median_s = 0.002
p99_s = 0.004
cpu = 0.3
table = "clicks"
rows = 200000
sessions = 16
pack = 100

[class.updates]
per_hour = 1
arrivals = "even"
steps = ["stream"]
median_s = 0.004
p99_s = 0.008
cpu = 0.3
table = "balances"
rows = 100000
sessions = 8
pack = 20
serialize = true
keys = 50000
zipf = 0.7
)";

constexpr std::string_view kRows =
    R"(# Independent one-row writes with distinct keys: 500 a second on each of 1,000 AMPs.
[trace]
requests = 10_000_000

[system]
nodes = 40
amps_per_node = 25
cores_per_node = 12

[class.rows]
per_hour = 1_800_000_000
steps = ["dml"]
median_s = 0.001
p99_s = 0.002
max_s = 0.01
table = "events"
)";

}  // namespace

std::string_view built_in_profile(std::size_t index) {
  return std::array<std::string_view, kBuiltInProfileNames.size()>{kMixed, kMonthEnd, kTpump, kRows}.at(
      index);
}

}  // namespace ampflow::traces
