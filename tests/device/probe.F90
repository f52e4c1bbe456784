! Gives one array as an input, and then checks it. It is on the host, or on a device if there is an argument,
! which is added to one cell.
program device_probe
  use, intrinsic :: iso_c_binding
  use assay
  implicit none
  real(c_double), target :: grid(4, 3)
  real(c_double) :: error
  character(len=32) :: argument
  type(assay_layout) :: cells
  type(c_ptr) :: memory, queue
  integer :: i
#ifndef WITH_OPENCL
  real(c_double), pointer :: on_device(:, :)
#endif
  interface
    subroutine put_on_card(values, count, memory, queue) bind(C)
      import
      real(c_double), intent(in) :: values(*)
      integer(c_int), value :: count
      type(c_ptr), intent(out) :: memory, queue
    end subroutine
  end interface

  grid = reshape([(i, i=1, 12)], [4, 3])
  cells = assay_layout(global=[2, 3], ghosts_low=[1, 0], ghosts_high=[1, 0])
  call get_command_argument(1, argument)
  call assay_scope_begin("kernel")
  if (argument == "") then
    call assay_input("before", grid, cells)
    call assay_check("grid", grid, cells, stream=c_null_ptr)
    call assay_scope_end()
    stop
  end if
  read (argument, *) error
  grid(3, 2) = grid(3, 2) + error
  call put_on_card(grid, size(grid), memory, queue)
  grid = 0
#ifdef WITH_OPENCL
  call assay_input("before", grid, cells, opencl_buffer=memory, opencl_queue=queue)
  call assay_check("grid", grid, cells, opencl_buffer=memory, opencl_queue=queue)
#else
  call c_f_pointer(memory, on_device, shape(grid))
  call assay_input("before", on_device, cells, stream=queue)
  call assay_check("grid", on_device, cells, stream=queue)
#endif
  call assay_scope_end()
end program
