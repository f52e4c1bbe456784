!> Checks, inputs and outputs for one type. Each type has a module, so its procedures need no names of their own.
module THIS_MODULE
  use assay_arguments
  use assay_calls
  use assay_layouts, only: assay_layout
  use assay_library, only: assay_is_on
  implicit none
  private
  public :: assay_check, assay_input, assay_output

  interface assay_check
    module procedure check_0, check_1, check_2, check_3, check_4, check_5, check_6, check_7
  end interface
  interface assay_input
    module procedure input_0, input_1, input_2, input_3, input_4, input_5, input_6, input_7
  end interface
  interface assay_output
    module procedure output_0, output_1, output_2, output_3, output_4, output_5, output_6, output_7
  end interface

contains

#include "ranks.inc"
end module
#undef THIS_TYPE
#undef THIS_CATEGORY
#undef THIS_MODULE
