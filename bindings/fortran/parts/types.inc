! Includes THIS_JOB once for each intrinsic type. That file undefines the three names.
#define THIS_TYPE integer(int8)
#define THIS_CATEGORY of_integers
#define THIS_MODULE assay_checks_i8
#include THIS_JOB
#define THIS_TYPE integer(int16)
#define THIS_CATEGORY of_integers
#define THIS_MODULE assay_checks_i16
#include THIS_JOB
#define THIS_TYPE integer(int32)
#define THIS_CATEGORY of_integers
#define THIS_MODULE assay_checks_i32
#include THIS_JOB
#define THIS_TYPE integer(int64)
#define THIS_CATEGORY of_integers
#define THIS_MODULE assay_checks_i64
#include THIS_JOB
#define THIS_TYPE logical(int8)
#define THIS_CATEGORY of_logicals
#define THIS_MODULE assay_checks_l8
#include THIS_JOB
#define THIS_TYPE logical(int16)
#define THIS_CATEGORY of_logicals
#define THIS_MODULE assay_checks_l16
#include THIS_JOB
#define THIS_TYPE logical(int32)
#define THIS_CATEGORY of_logicals
#define THIS_MODULE assay_checks_l32
#include THIS_JOB
#define THIS_TYPE logical(int64)
#define THIS_CATEGORY of_logicals
#define THIS_MODULE assay_checks_l64
#include THIS_JOB
#define THIS_TYPE real(real32)
#define THIS_CATEGORY of_reals
#define THIS_MODULE assay_checks_f32
#include THIS_JOB
#define THIS_TYPE real(real64)
#define THIS_CATEGORY of_reals
#define THIS_MODULE assay_checks_f64
#include THIS_JOB
#define THIS_TYPE complex(real32)
#define THIS_CATEGORY of_complexes
#define THIS_MODULE assay_checks_c32
#include THIS_JOB
#define THIS_TYPE complex(real64)
#define THIS_CATEGORY of_complexes
#define THIS_MODULE assay_checks_c64
#include THIS_JOB
#define THIS_TYPE character(len=*)
#define THIS_CATEGORY of_characters
#define THIS_MODULE assay_checks_text
#include THIS_JOB
#ifdef ASSAY_HAS_REAL_10
#define THIS_TYPE real(10)
#define THIS_CATEGORY of_extended_reals
#define THIS_MODULE assay_checks_f80
#include THIS_JOB
#define THIS_TYPE complex(10)
#define THIS_CATEGORY of_extended_complexes
#define THIS_MODULE assay_checks_c80
#include THIS_JOB
#endif
#ifdef ASSAY_HAS_REAL_16
#define THIS_TYPE real(16)
#define THIS_CATEGORY of_reals
#define THIS_MODULE assay_checks_f128
#include THIS_JOB
#define THIS_TYPE complex(16)
#define THIS_CATEGORY of_complexes
#define THIS_MODULE assay_checks_c128
#include THIS_JOB
#endif
#ifdef ASSAY_HAS_INTEGER_16
#define THIS_TYPE integer(16)
#define THIS_CATEGORY of_integers
#define THIS_MODULE assay_checks_i128
#include THIS_JOB
#endif
