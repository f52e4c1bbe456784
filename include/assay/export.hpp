#pragma once

// Symbol visibility for the C++ interface.

/// Marks what the shared library exports. Everything else in it is private.
#define ASSAY_API __attribute__((visibility("default")))
