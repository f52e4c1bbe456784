! The module `assay`, as source for any Fortran 2008 compiler. Compile this file, which includes the rest.
!
! With ASSAY_DISABLE it does nothing, and needs no library. With ASSAY_STANDARD_ONLY, gfortran gets the same source
! as other compilers, which has no assumed rank and no descriptors.
#if defined(__GFORTRAN__) && !defined(ASSAY_STANDARD_ONLY)
#if __GNUC__ >= 12
#define ASSAY_FOR_GFORTRAN
#endif
#endif

! The kinds that the standard does not require.
#if defined(__GFC_REAL_10__) || (defined(__flang_major__) && defined(__x86_64__))
#define ASSAY_HAS_REAL_10
#endif
#if defined(__GFC_REAL_16__) || defined(__flang_major__) || defined(__INTEL_COMPILER) || defined(_CRAYFTN)
#define ASSAY_HAS_REAL_16
#endif
#if defined(__GFC_INT_16__) || defined(__flang_major__)
#define ASSAY_HAS_INTEGER_16
#endif

#include "parts/layouts.inc"
#include "parts/library.inc"
#ifdef ASSAY_FOR_GFORTRAN
#include "parts/checks_for_gfortran.inc"
#else
#include "parts/checks.inc"
#endif

!> Records arrays, or verifies them against a golden, as ASSAY_MODE says. Scopes, inputs and outputs do so
!> for one kernel at a time.
!>
!> `call assay_check(name, array)` checks a scalar, an array or a section of any numeric or logical type.
!> `assay_input` and `assay_output` take the same arguments, and Assay may overwrite their arrays with the
!> golden's values. The other arguments are optional, and are given by name:
!>
!> - `layout` comes from `assay_layout`, and places a block in a global array.
!> - `mask` has the array's shape, and leaves out the cells where it is false or 0.
!> - `ids` gives the global index of each entry along the last axis. `owned` is false for copies of another block's.
!> - `atol`, `rtol`, `scaled`, `ulp`, `rel_l2`, `bits`, `forbid_nan` and `allow_type_change` set the tolerance.
!> - `file` and `line` give the source line for reports.
!> - `stream`, `opencl_buffer` and `opencl_queue` reach device memory. `mapped` is "host" or "device".
module assay
  use, intrinsic :: iso_c_binding, only: c_null_char
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use assay_checks, only: assay_check, assay_input, assay_output
  use assay_layouts
  use assay_library
  implicit none
  private
  public :: assay_check, assay_finish, assay_layout, assay_step
  public :: assay_input, assay_output, assay_scope_begin, assay_scope_end
  public :: assay_recorded_shape, assay_recorded_type, assay_replay_next

  !> What `assay_recorded_type` returns. A complex type is named after its parts.
  integer, parameter, public :: assay_no_type = -1, assay_bool = 0, &
    assay_i8 = 1, assay_i16 = 2, assay_i32 = 3, assay_i64 = 4, assay_u8 = 5, assay_u16 = 6, assay_u32 = 7, &
    assay_u64 = 8, assay_f16 = 9, assay_bf16 = 10, assay_f32 = 11, assay_f64 = 12, assay_long_double = 13, &
    assay_complex_f32 = 14, assay_complex_f64 = 15, assay_complex_long_double = 16

  !> Ends the previous step and starts this one. Numbers must increase. Collective under a communicator.
  interface assay_step
    module procedure step_32, step_64
  end interface

contains

  subroutine step_32(number)
    integer(int32), intent(in) :: number
    call step_64(int(number, int64))
  end subroutine

  subroutine step_64(number)
    integer(int64), intent(in) :: number
#ifndef ASSAY_DISABLE
    call c_step(number)
#endif
  end subroutine

  !> Ends the last step and writes the reports. The status is 0, 1 if arrays differ, or 2 on an error.
  subroutine assay_finish(status)
    integer, intent(out), optional :: status
    integer :: verdict
    verdict = 0
#ifndef ASSAY_DISABLE
    verdict = c_finish()
#endif
    if (present(status)) status = verdict
  end subroutine

  !> Moves to the next recorded call of the scope, or returns false after the last call. Collective.
  logical function assay_replay_next(path)
    character(len=*), intent(in) :: path
    assay_replay_next = .false.
#ifndef ASSAY_DISABLE
    assay_replay_next = c_replay_next(trim(path)//c_null_char) /= 0
#endif
  end function

  !> The global shape of a recorded array, in Fortran's order. If there is no such array, the run fails and
  !> the shape is empty.
  function assay_recorded_shape(path) result(lengths)
    character(len=*), intent(in) :: path
    integer, allocatable :: lengths(:)
    integer(c_int) :: room(max_rank), rank
    rank = 0
#ifndef ASSAY_DISABLE
    rank = c_recorded_shape(trim(path)//c_null_char, room)
#endif
    lengths = room(:rank)
  end function

  !> Such as `assay_f64`. If there is no such array, the run fails and the result is `assay_no_type`.
  integer function assay_recorded_type(path)
    character(len=*), intent(in) :: path
    assay_recorded_type = assay_no_type
#ifndef ASSAY_DISABLE
    assay_recorded_type = c_recorded_type(trim(path)//c_null_char)
#endif
  end function

  !> Names one call of a kernel, until `assay_scope_end`. Scopes nest, and are never collective.
  !> A source line is known only if the caller gives it, as __FILE__ and __LINE__.
  subroutine assay_scope_begin(name, file, line)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: file
    integer, intent(in), optional :: line
#ifndef ASSAY_DISABLE
    integer(c_int) :: known_line
    if (assay_is_on() == 0) return
    known_line = 0
    if (present(line)) known_line = int(line, c_int)
    if (present(file)) then
      call c_scope_begin(trim(name)//c_null_char, trim(file)//c_null_char, known_line)
    else
      call c_scope_begin(trim(name)//c_null_char, c_null_char, known_line)
    end if
#endif
  end subroutine

  !> Ends the innermost scope.
  subroutine assay_scope_end()
#ifndef ASSAY_DISABLE
    call c_scope_end()
#endif
  end subroutine
end module
