! A check, an input or an output for gfortran, which takes arrays of any type and rank. The library is called
! directly, since a procedure in between would lose the difference between real(10) and real(16).
#ifdef ASSAY_DISABLE
subroutine THIS_PROCEDURE(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, &
  allow_type_change, file, line, stream, opencl_buffer, opencl_queue, mapped)
#else
subroutine THIS_PROCEDURE(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, &
  allow_type_change, file, line, stream, opencl_buffer, opencl_queue, mapped) bind(C, name=THIS_SYMBOL)
#endif
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_ptr
  use assay_layouts, only: assay_layout
  character(kind=c_char, len=*), intent(in) :: name
  type(*), intent(THIS_INTENT) :: array(..)
  type(assay_layout), intent(in), optional :: layout
  type(*), dimension(..), intent(in), optional :: mask, ids, owned, atol, rtol, scaled, ulp, rel_l2
  type(*), dimension(..), intent(in), optional :: bits, forbid_nan, allow_type_change
  character(kind=c_char, len=*), intent(in), optional :: file, mapped
  integer(c_int), intent(in), optional :: line
  type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
end subroutine
#undef THIS_PROCEDURE
#undef THIS_SYMBOL
#undef THIS_INTENT
