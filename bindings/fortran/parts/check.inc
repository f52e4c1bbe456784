! The one body of a check, an input and an output, for any type and rank.
subroutine THIS_PROCEDURE(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, &
  allow_type_change, file, line, stream, opencl_buffer, opencl_queue, mapped)
  character(len=*), intent(in), target :: name
  THIS_TYPE, intent(THIS_INTENT), target :: array THIS_AXES
  class(*), intent(in), optional, target :: mask THIS_AXES
  type(assay_layout), intent(in), optional :: layout
  class(*), intent(in), optional, target :: ids(:), owned(:), atol, rtol, scaled, ulp, rel_l2
  class(*), intent(in), optional, target :: bits, forbid_nan, allow_type_change
  character(len=*), intent(in), optional, target :: file, mapped
  integer, intent(in), optional :: line
  type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
#ifndef ASSAY_DISABLE
  type(argument) :: values, cells_kept
  if (assay_is_on() == 0) return
  call THIS_DESCRIBE(array, values)
  if (present(mask)) call describe_list(mask, cells_kept)
  call submit(THIS_ROLE, name, values, layout, cells_kept, ids, owned, atol, rtol, scaled, ulp, rel_l2, bits, &
              forbid_nan, allow_type_change, file, line, stream, opencl_buffer, opencl_queue, mapped)
#endif
end subroutine
#undef THIS_PROCEDURE
#undef THIS_ROLE
#undef THIS_INTENT
