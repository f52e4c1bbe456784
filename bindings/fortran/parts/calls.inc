!> Hands a check, an input or an output to the library, once its array has been described.
module assay_calls
  use assay_arguments
  use assay_layouts, only: assay_layout
  implicit none
  private
  public :: describe_list, submit

  interface describe_list
    module procedure describe_0, describe_1, describe_2, describe_3, describe_4, describe_5, describe_6, describe_7
  end interface

  !> It mirrors arguments.hpp.
  type, bind(C) :: check_arguments
    type(argument) :: name, array, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2
    type(argument) :: bits, forbid_nan, allow_type_change, file, mapped
    type(c_ptr) :: layout = c_null_ptr, stream = c_null_ptr, opencl_buffer = c_null_ptr, opencl_queue = c_null_ptr
    integer(c_int) :: has_opencl_buffer = 0, line = 0, role = as_check
  end type

contains

#define THIS_TYPE class(*)
#include "ranks.inc"
#undef THIS_TYPE

  subroutine submit(role, name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, bits, &
                    forbid_nan, allow_type_change, file, line, stream, opencl_buffer, opencl_queue, mapped)
    integer(c_int), intent(in) :: role
    character(len=*), intent(in), target :: name
    type(argument), intent(in) :: array, mask
    type(assay_layout), intent(in), optional :: layout
    class(*), intent(in), optional, target :: ids(:), owned(:), atol, rtol, scaled, ulp, rel_l2
    class(*), intent(in), optional, target :: bits, forbid_nan, allow_type_change
    character(len=*), intent(in), optional, target :: file, mapped
    integer, intent(in), optional :: line
    type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
    type(check_arguments) :: given
    type(assay_layout), target :: own_layout
    interface
      subroutine c_check(arguments) bind(C, name="assay_fortran_check")
        import :: check_arguments
        type(check_arguments), intent(in) :: arguments
      end subroutine
    end interface
    given%role = role
    given%array = array
    given%mask = mask
    call describe_element(name, given%name)
    if (present(ids)) call describe_1(ids, given%ids)
    if (present(owned)) call describe_1(owned, given%owned)
    if (present(atol)) call describe_element(atol, given%atol)
    if (present(rtol)) call describe_element(rtol, given%rtol)
    if (present(scaled)) call describe_element(scaled, given%scaled)
    if (present(ulp)) call describe_element(ulp, given%ulp)
    if (present(rel_l2)) call describe_element(rel_l2, given%rel_l2)
    if (present(bits)) call describe_element(bits, given%bits)
    if (present(forbid_nan)) call describe_element(forbid_nan, given%forbid_nan)
    if (present(allow_type_change)) call describe_element(allow_type_change, given%allow_type_change)
    if (present(file)) call describe_element(file, given%file)
    if (present(mapped)) call describe_element(mapped, given%mapped)
    if (present(line)) given%line = int(line, c_int)
    if (present(stream)) given%stream = stream
    if (present(opencl_queue)) given%opencl_queue = opencl_queue
    if (present(opencl_buffer)) given%opencl_buffer = opencl_buffer
    if (present(opencl_buffer)) given%has_opencl_buffer = 1
    if (present(layout)) own_layout = layout
    if (present(layout)) given%layout = c_loc(own_layout)
#ifndef ASSAY_DISABLE
    call c_check(given)
#endif
  end subroutine
end module
