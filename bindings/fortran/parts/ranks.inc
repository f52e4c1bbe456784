! Includes rank.inc once for each rank that every compiler has.
#define THIS_AXES
#define THIS_CELL
#define THIS_DESCRIBE describe_0
#define THIS_CHECK check_0
#define THIS_INPUT input_0
#define THIS_OUTPUT output_0
#include "rank.inc"
#define THIS_AXES (:)
#define THIS_CELL (at(1))
#define THIS_DESCRIBE describe_1
#define THIS_CHECK check_1
#define THIS_INPUT input_1
#define THIS_OUTPUT output_1
#include "rank.inc"
#define THIS_AXES (:,:)
#define THIS_CELL (at(1),at(2))
#define THIS_DESCRIBE describe_2
#define THIS_CHECK check_2
#define THIS_INPUT input_2
#define THIS_OUTPUT output_2
#include "rank.inc"
#define THIS_AXES (:,:,:)
#define THIS_CELL (at(1),at(2),at(3))
#define THIS_DESCRIBE describe_3
#define THIS_CHECK check_3
#define THIS_INPUT input_3
#define THIS_OUTPUT output_3
#include "rank.inc"
#define THIS_AXES (:,:,:,:)
#define THIS_CELL (at(1),at(2),at(3),at(4))
#define THIS_DESCRIBE describe_4
#define THIS_CHECK check_4
#define THIS_INPUT input_4
#define THIS_OUTPUT output_4
#include "rank.inc"
#define THIS_AXES (:,:,:,:,:)
#define THIS_CELL (at(1),at(2),at(3),at(4),at(5))
#define THIS_DESCRIBE describe_5
#define THIS_CHECK check_5
#define THIS_INPUT input_5
#define THIS_OUTPUT output_5
#include "rank.inc"
#define THIS_AXES (:,:,:,:,:,:)
#define THIS_CELL (at(1),at(2),at(3),at(4),at(5),at(6))
#define THIS_DESCRIBE describe_6
#define THIS_CHECK check_6
#define THIS_INPUT input_6
#define THIS_OUTPUT output_6
#include "rank.inc"
#define THIS_AXES (:,:,:,:,:,:,:)
#define THIS_CELL (at(1),at(2),at(3),at(4),at(5),at(6),at(7))
#define THIS_DESCRIBE describe_7
#define THIS_CHECK check_7
#define THIS_INPUT input_7
#define THIS_OUTPUT output_7
#include "rank.inc"
