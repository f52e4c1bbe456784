! Source that was written for release 0.4. It must go on compiling as it is, so never change it.
subroutine checks(constant, ids, stream)
  use, intrinsic :: iso_c_binding, only: c_ptr
  use assay
  implicit none
  real(8), intent(in) :: constant(:)
  integer, intent(in) :: ids(:)
  type(c_ptr), intent(in) :: stream
  type(assay_layout) :: layout
  ! These may take any name that does not begin with "assay".
  integer :: status, input, output, max_rank, axis_list
  layout = assay_layout([8], [3], 0, [1], [1], [1])
  layout = assay_layout(global=[8], first=[3], ghosts=0, ghosts_low=[1], ghosts_high=[1], shared_high=[1])
  call assay_step(1)
  call assay_step(2_8)
  call assay_check("a", 2 * constant)
  call assay_check("b", constant, layout, ids, ids, ids, 1e-9, 1e-9, 1e-9, 4, 1e-9, .false., .true., .true., &
                   "file", 1, stream, stream, stream)
  call assay_check(name="c", array=constant, layout=layout, mask=ids, ids=ids, owned=ids, atol=1, rtol=1, scaled=1, &
                   ulp=1, rel_l2=1, bits=.false., forbid_nan=.true., allow_type_change=.true., file="file", line=1, &
                   stream=stream, opencl_buffer=stream, opencl_queue=stream)
  call assay_finish(status)
end subroutine
