!> Checks, inputs and outputs as programs for gfortran may use them: even on an array that is itself of
!> assumed type, and on a component such as particles%mass, which gfortran would copy for any other interface.
module assay_checks
  implicit none
#ifdef ASSAY_DISABLE
contains
#else
  interface
#endif
#define THIS_PROCEDURE assay_check
#define THIS_SYMBOL "assay_gfortran_check"
#define THIS_INTENT in
#include "any_type.inc"
#define THIS_PROCEDURE assay_input
#define THIS_SYMBOL "assay_gfortran_input"
#define THIS_INTENT inout
#include "any_type.inc"
#define THIS_PROCEDURE assay_output
#define THIS_SYMBOL "assay_gfortran_output"
#define THIS_INTENT inout
#include "any_type.inc"
#ifndef ASSAY_DISABLE
  end interface
#endif
end module
