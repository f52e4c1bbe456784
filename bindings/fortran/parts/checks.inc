! Checks, inputs and outputs in standard Fortran, for any compiler.

! flang warns of c_loc on logicals that C does not have, though the standard allows it.
#ifdef __flang_major__
#define ADDRESS_OF(element) transfer(loc(element), c_null_ptr)
#else
#define ADDRESS_OF(element) c_loc(element)
#endif

#include "arguments.inc"
#include "calls.inc"

#define THIS_JOB "typed_module.inc"
#include "types.inc"
#undef THIS_JOB

!> Joins the generic names of all types.
module assay_checks
#define THIS_JOB "use_module.inc"
#include "types.inc"
#undef THIS_JOB
end module
