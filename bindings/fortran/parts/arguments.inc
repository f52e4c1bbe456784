!> Describes an argument to the library in standard Fortran, by the addresses of its elements.
module assay_arguments
  use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_intptr_t, c_loc, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use assay_layouts, only: max_rank
  implicit none

  !> These and the next type mirror arguments.hpp.
  integer(c_int), parameter :: absent = 0, of_integers = 1, of_reals = 2, of_extended_reals = 3, of_complexes = 4, &
    of_extended_complexes = 5, of_logicals = 6, of_characters = 7, of_unknown_type = 9
  integer(c_int), parameter :: as_check = 0, as_input = 1, as_output = 2

  type, bind(C) :: argument
    type(c_ptr) :: first = c_null_ptr
    integer(c_int) :: category = absent
    integer(c_int) :: rank = 0
    integer(c_int64_t) :: element_bytes = 0
    integer(c_int64_t) :: extents(max_rank) = 0
    integer(c_int64_t) :: strides_bytes(max_rank) = 0
  end type

contains

  !> A scalar or an element whose type is not known when the module is compiled.
  subroutine describe_element(element, found)
    class(*), intent(in), target :: element
    type(argument), intent(out) :: found
    found%category = of_unknown_type
    select type (element)
#define THIS_JOB "element_case.inc"
#include "types.inc"
#undef THIS_JOB
    end select
  end subroutine

  integer(c_int64_t) function bytes_between(first, second)
    type(argument), intent(in) :: first, second
    bytes_between = transfer(second%first, 0_c_intptr_t) - transfer(first%first, 0_c_intptr_t)
  end function
end module
