    type is (THIS_TYPE)
      found%category = THIS_CATEGORY
      found%element_bytes = storage_size(element) / 8
      if (found%element_bytes > 0) found%first = ADDRESS_OF(element)
#undef THIS_TYPE
#undef THIS_CATEGORY
#undef THIS_MODULE
