// The workgroup functions of ROCm's opencl.bc.

#include "frame.h"

KERNEL(opencl_group_sum_256, SIZE(256), u32, work_group_reduce_add(v))
KERNEL(opencl_group_sum_1024, SIZE(1024), u32, work_group_reduce_add(v))
KERNEL(opencl_group_sum_any, ANY_SIZE, u32, work_group_reduce_add(v))
KERNEL(opencl_group_scan_256, SIZE(256), u32, work_group_scan_inclusive_add(v))
KERNEL(opencl_group_scan_1024, SIZE(1024), u32, work_group_scan_inclusive_add(v))
