<abi-corpus version="2.1" soname="libassay.so.1">
  <elf-function-symbols>
    <elf-symbol name="assay_check_array" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_check_block" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_create_dataset" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_create_group" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_dataset_length" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_dataset_rank" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_dataset_type" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_find" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_finish" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_first_dataset" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_fortran_check" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_fortran_is_on" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_fortran_recorded_shape" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_get_attribute" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_get_text_attribute" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_gfortran_check" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_gfortran_input" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_gfortran_output" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_input_array" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_input_block" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_node_path" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_node_release" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_open_dataset" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_open_group" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_output_array" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_output_block" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_ranks_release" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_read" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_read_all" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_read_blocks" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_recorded_shape" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_recorded_type" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_remove" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_replay_next" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_scope_begin" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_scope_end" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_set_attribute" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_set_text_attribute" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_step" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_store_close" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_store_create" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_store_open" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_write" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_write_blocks" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name="assay_may_be_on" size="4" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-variable-symbols>
  <abi-instr address-size="64" path="0-unity_0_cxx.cxx" language="LANG_C_plus_plus_14">
    <type-decl name="char" size-in-bits="8" id="a84c031d" />
    <array-type-def dimensions="1" type-id="a84c031d" size-in-bits="8192" id="b54ce520">
      <subrange length="1024" type-id="f0981eeb" id="c60446f8" />
    </array-type-def>
    <type-decl name="double" size-in-bits="64" id="a0eb0f08" />
    <enum-decl name="assay_access" id="51d6875e">
      <underlying-type type-id="9cac1fee" />
      <enumerator name="ASSAY_READ_ONLY" value="0" />
      <enumerator name="ASSAY_READ_WRITE" value="1" />
    </enum-decl>
    <enum-decl name="assay_mapped" id="1165f86f">
      <underlying-type type-id="9cac1fee" />
      <enumerator name="ASSAY_MAPPED_DEFAULT" value="0" />
      <enumerator name="ASSAY_MAPPED_HOST" value="1" />
      <enumerator name="ASSAY_MAPPED_DEVICE" value="2" />
    </enum-decl>
    <enum-decl name="assay_order" id="91c0f27c">
      <underlying-type type-id="9cac1fee" />
      <enumerator name="ASSAY_ORDER_C" value="0" />
      <enumerator name="ASSAY_ORDER_FORTRAN" value="1" />
      <enumerator name="ASSAY_ORDER_COLUMN_MAJOR" value="2" />
    </enum-decl>
    <enum-decl name="assay_status" id="9fb241ce">
      <underlying-type type-id="9cac1fee" />
      <enumerator name="ASSAY_OK" value="0" />
      <enumerator name="ASSAY_ABSENT" value="1" />
      <enumerator name="ASSAY_FAILED" value="2" />
    </enum-decl>
    <enum-decl name="assay_strategy" id="cd29e839">
      <underlying-type type-id="9cac1fee" />
      <enumerator name="ASSAY_AUTO" value="0" />
      <enumerator name="ASSAY_INDEPENDENT" value="1" />
      <enumerator name="ASSAY_COLLECTIVE" value="2" />
    </enum-decl>
    <enum-decl name="assay_type" id="c36050cc">
      <underlying-type type-id="9cac1fee" />
      <enumerator name="ASSAY_BOOL" value="0" />
      <enumerator name="ASSAY_I8" value="1" />
      <enumerator name="ASSAY_I16" value="2" />
      <enumerator name="ASSAY_I32" value="3" />
      <enumerator name="ASSAY_I64" value="4" />
      <enumerator name="ASSAY_U8" value="5" />
      <enumerator name="ASSAY_U16" value="6" />
      <enumerator name="ASSAY_U32" value="7" />
      <enumerator name="ASSAY_U64" value="8" />
      <enumerator name="ASSAY_F16" value="9" />
      <enumerator name="ASSAY_BF16" value="10" />
      <enumerator name="ASSAY_F32" value="11" />
      <enumerator name="ASSAY_F64" value="12" />
      <enumerator name="ASSAY_LONG_DOUBLE" value="13" />
      <enumerator name="ASSAY_COMPLEX_F32" value="14" />
      <enumerator name="ASSAY_COMPLEX_F64" value="15" />
      <enumerator name="ASSAY_COMPLEX_LONG_DOUBLE" value="16" />
      <enumerator name="ASSAY_NO_TYPE" value="-1" />
    </enum-decl>
    <type-decl name="int" size-in-bits="32" id="95e97e5e" />
    <array-type-def dimensions="1" type-id="9da381c4" size-in-bits="960" id="4a5e5ce1">
      <subrange length="15" type-id="f0981eeb" id="8484ba73" />
    </array-type-def>
    <array-type-def dimensions="1" type-id="9da381c4" size-in-bits="2048" id="20db67e0">
      <subrange length="32" type-id="f0981eeb" id="ae5bde82" />
    </array-type-def>
    <array-type-def dimensions="1" type-id="95e97e5e" size-in-bits="480" id="73c97830">
      <subrange length="15" type-id="f0981eeb" id="8484ba73" />
    </array-type-def>
    <type-decl name="long int" size-in-bits="64" id="95e97e5f" />
    <class-decl name="assay_block" size-in-bits="128" is-struct="yes" visibility="default" id="d8904cfa">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="data" type-id="eaa32e2f" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="layout" type-id="d3d01b8c" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="assay_check_options" size-in-bits="832" is-struct="yes" visibility="default" id="e26a9c8e">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="b59d7dce" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="atol" type-id="a0eb0f08" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="rtol" type-id="a0eb0f08" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="scaled" type-id="a0eb0f08" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="ulp" type-id="9c313c2d" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="rel_l2" type-id="a0eb0f08" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="bits" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="416">
        <var-decl name="forbid_nan" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="allow_type_change" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="512">
        <var-decl name="stream" type-id="eaa32e2f" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="576">
        <var-decl name="opencl_buffer" type-id="eaa32e2f" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="640">
        <var-decl name="opencl_queue" type-id="eaa32e2f" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="704">
        <var-decl name="opencl_offset_bytes" type-id="b59d7dce" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="768">
        <var-decl name="mapped" type-id="412067db" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="assay_dataset_options" size-in-bits="256" is-struct="yes" visibility="default" id="203cdb42">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="b59d7dce" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="description" type-id="80f4b756" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="chunk" type-id="505bed1a" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="gzip_level" type-id="95e97e5e" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="assay_error" size-in-bits="8192" is-struct="yes" visibility="default" id="e502d669">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="message" type-id="b54ce520" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="assay_integers" size-in-bits="128" is-struct="yes" visibility="default" id="b4d9dbfa">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="data" type-id="eaa32e2f" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="type" type-id="b576f3a0" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="assay_layout" size-in-bits="8064" is-struct="yes" visibility="default" id="ef121f47">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="b59d7dce" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="rank" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="global" type-id="4a5e5ce1" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="1088">
        <var-decl name="offset" type-id="4a5e5ce1" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="2048">
        <var-decl name="extent" type-id="4a5e5ce1" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="3008">
        <var-decl name="ghosts" type-id="9da381c4" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="3072">
        <var-decl name="ghosts_low" type-id="4a5e5ce1" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="4032">
        <var-decl name="ghosts_high" type-id="4a5e5ce1" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="4992">
        <var-decl name="shared_high" type-id="4a5e5ce1" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="5952">
        <var-decl name="strides" type-id="4a5e5ce1" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="6912">
        <var-decl name="order" type-id="371925a0" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="6976">
        <var-decl name="mask" type-id="79e44db3" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="7104">
        <var-decl name="ids" type-id="79e44db3" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="7232">
        <var-decl name="owned" type-id="79e44db3" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="7360">
        <var-decl name="element_stride_bytes" type-id="9da381c4" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="7424">
        <var-decl name="halo" type-id="9da381c4" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="7488">
        <var-decl name="halo_corners" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="7520">
        <var-decl name="periodic" type-id="73c97830" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="8000">
        <var-decl name="partial" type-id="95e97e5e" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="assay_store_options" size-in-bits="320" is-struct="yes" visibility="default" id="6263a6bf">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="b59d7dce" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="strategy" type-id="f1765a9d" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="160">
        <var-decl name="add_h5_suffix" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="file_attributes_as_datasets" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="224">
        <var-decl name="sync" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="hints" type-id="13956559" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="assay_values" size-in-bits="2176" is-struct="yes" visibility="default" id="ad3a8e43">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="rank" type-id="95e97e5e" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="shape" type-id="20db67e0" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="2112">
        <var-decl name="values" type-id="eaa32e2f" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="__int64_t" type-id="95e97e5f" id="0c9942d2" />
    <typedef-decl name="__uint64_t" type-id="f0981eeb" id="8910171f" />
    <typedef-decl name="assay_access" type-id="51d6875e" id="b398f6da" />
    <typedef-decl name="assay_block" type-id="d8904cfa" id="f3b7c3f9" />
    <typedef-decl name="assay_check_options" type-id="e26a9c8e" id="889721cd" />
    <typedef-decl name="assay_dataset_options" type-id="203cdb42" id="cfe561dd" />
    <typedef-decl name="assay_error" type-id="e502d669" id="8a9a958e" />
    <typedef-decl name="assay_integers" type-id="b4d9dbfa" id="79e44db3" />
    <typedef-decl name="assay_layout" type-id="ef121f47" id="a809353e" />
    <typedef-decl name="assay_mapped" type-id="1165f86f" id="412067db" />
    <typedef-decl name="assay_order" type-id="91c0f27c" id="371925a0" />
    <typedef-decl name="assay_status" type-id="9fb241ce" id="e90bca2a" />
    <typedef-decl name="assay_store_options" type-id="6263a6bf" id="7e1f506c" />
    <typedef-decl name="assay_strategy" type-id="cd29e839" id="f1765a9d" />
    <typedef-decl name="assay_type" type-id="c36050cc" id="b576f3a0" />
    <typedef-decl name="assay_values" type-id="ad3a8e43" id="816957fe" />
    <typedef-decl name="int64_t" type-id="0c9942d2" id="9da381c4" />
    <typedef-decl name="size_t" type-id="f0981eeb" id="b59d7dce" />
    <typedef-decl name="uint64_t" type-id="8910171f" id="9c313c2d" />
    <type-decl name="unnamed-enum-underlying-type-32" is-anonymous="yes" size-in-bits="32" alignment-in-bits="32" id="9cac1fee" />
    <type-decl name="unsigned long int" size-in-bits="64" id="f0981eeb" />
    <pointer-type-def type-id="8a9a958e" size-in-bits="64" id="dfbccef1" />
    <pointer-type-def type-id="816957fe" size-in-bits="64" id="2ec103f3" />
    <pointer-type-def type-id="a84c031d" size-in-bits="64" id="26a90f95" />
    <pointer-type-def type-id="26a90f95" size-in-bits="64" id="9b23c9ad" />
    <qualified-type-def type-id="f3b7c3f9" const="yes" id="34a7ebe9" />
    <pointer-type-def type-id="34a7ebe9" size-in-bits="64" id="a75823f9" />
    <qualified-type-def type-id="889721cd" const="yes" id="1cf616fd" />
    <pointer-type-def type-id="1cf616fd" size-in-bits="64" id="6e65f475" />
    <qualified-type-def type-id="cfe561dd" const="yes" id="77ce652d" />
    <pointer-type-def type-id="77ce652d" size-in-bits="64" id="a0e90a05" />
    <qualified-type-def type-id="a809353e" const="yes" id="4ba1ddee" />
    <pointer-type-def type-id="4ba1ddee" size-in-bits="64" id="d3d01b8c" />
    <qualified-type-def type-id="7e1f506c" const="yes" id="33a6187c" />
    <pointer-type-def type-id="33a6187c" size-in-bits="64" id="a4784f62" />
    <qualified-type-def type-id="a84c031d" const="yes" id="9b45d938" />
    <pointer-type-def type-id="9b45d938" size-in-bits="64" id="80f4b756" />
    <qualified-type-def type-id="80f4b756" const="yes" id="b99c00c9" />
    <pointer-type-def type-id="b99c00c9" size-in-bits="64" id="13956559" />
    <qualified-type-def type-id="9da381c4" const="yes" id="f07b7694" />
    <pointer-type-def type-id="f07b7694" size-in-bits="64" id="505bed1a" />
    <pointer-type-def type-id="9da381c4" size-in-bits="64" id="cb785ebf" />
    <pointer-type-def type-id="48b5725f" size-in-bits="64" id="eaa32e2f" />
    <type-decl name="void" id="48b5725f" />
    <function-decl name="assay_step" mangled-name="assay_step" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_step@@ASSAY_1">
      <parameter type-id="9da381c4" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_finish" mangled-name="assay_finish" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_finish@@ASSAY_1">
      <return type-id="95e97e5e" />
    </function-decl>
    <function-decl name="assay_check_array" mangled-name="assay_check_array" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_check_array@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="95e97e5e" />
      <parameter type-id="505bed1a" />
      <parameter type-id="6e65f475" />
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_check_block" mangled-name="assay_check_block" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_check_block@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="d3d01b8c" />
      <parameter type-id="6e65f475" />
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_input_array" mangled-name="assay_input_array" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_input_array@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="95e97e5e" />
      <parameter type-id="505bed1a" />
      <parameter type-id="6e65f475" />
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_input_block" mangled-name="assay_input_block" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_input_block@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="d3d01b8c" />
      <parameter type-id="6e65f475" />
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_output_array" mangled-name="assay_output_array" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_output_array@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="95e97e5e" />
      <parameter type-id="505bed1a" />
      <parameter type-id="6e65f475" />
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_output_block" mangled-name="assay_output_block" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_output_block@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="d3d01b8c" />
      <parameter type-id="6e65f475" />
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_ranks_release" mangled-name="assay_ranks_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_ranks_release@@ASSAY_1">
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_scope_begin" mangled-name="assay_scope_begin" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_scope_begin@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_scope_end" mangled-name="assay_scope_end" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_scope_end@@ASSAY_1">
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_replay_next" mangled-name="assay_replay_next" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_replay_next@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <return type-id="95e97e5e" />
    </function-decl>
    <function-decl name="assay_recorded_shape" mangled-name="assay_recorded_shape" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_recorded_shape@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <parameter type-id="cb785ebf" />
      <return type-id="95e97e5e" />
    </function-decl>
    <function-decl name="assay_recorded_type" mangled-name="assay_recorded_type" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_recorded_type@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <return type-id="b576f3a0" />
    </function-decl>
    <function-decl name="assay_store_create" mangled-name="assay_store_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_store_create@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="a4784f62" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_store_open" mangled-name="assay_store_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_store_open@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="b398f6da" />
      <parameter type-id="a4784f62" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_store_close" mangled-name="assay_store_close" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_store_close@@ASSAY_1">
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_node_release" mangled-name="assay_node_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_node_release@@ASSAY_1">
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_create_group" mangled-name="assay_create_group" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_create_group@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="80f4b756" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_open_group" mangled-name="assay_open_group" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_open_group@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_create_dataset" mangled-name="assay_create_dataset" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_create_dataset@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="95e97e5e" />
      <parameter type-id="505bed1a" />
      <parameter type-id="a0e90a05" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_open_dataset" mangled-name="assay_open_dataset" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_open_dataset@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="95e97e5e" />
      <parameter type-id="505bed1a" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_first_dataset" mangled-name="assay_first_dataset" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_first_dataset@@ASSAY_1">
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_find" mangled-name="assay_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_find@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_remove" mangled-name="assay_remove" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_remove@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_node_path" mangled-name="assay_node_path" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_node_path@@ASSAY_1">
      <return type-id="80f4b756" />
    </function-decl>
    <function-decl name="assay_dataset_rank" mangled-name="assay_dataset_rank" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_dataset_rank@@ASSAY_1">
      <return type-id="95e97e5e" />
    </function-decl>
    <function-decl name="assay_dataset_length" mangled-name="assay_dataset_length" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_dataset_length@@ASSAY_1">
      <parameter type-id="95e97e5e" />
      <return type-id="9da381c4" />
    </function-decl>
    <function-decl name="assay_dataset_type" mangled-name="assay_dataset_type" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_dataset_type@@ASSAY_1">
      <return type-id="b576f3a0" />
    </function-decl>
    <function-decl name="assay_write" mangled-name="assay_write" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_write@@ASSAY_1">
      <parameter type-id="b576f3a0" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="d3d01b8c" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_read" mangled-name="assay_read" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_read@@ASSAY_1">
      <parameter type-id="b576f3a0" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="d3d01b8c" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_write_blocks" mangled-name="assay_write_blocks" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_write_blocks@@ASSAY_1">
      <parameter type-id="b576f3a0" />
      <parameter type-id="b59d7dce" />
      <parameter type-id="a75823f9" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_read_blocks" mangled-name="assay_read_blocks" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_read_blocks@@ASSAY_1">
      <parameter type-id="b576f3a0" />
      <parameter type-id="b59d7dce" />
      <parameter type-id="a75823f9" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_read_all" mangled-name="assay_read_all" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_read_all@@ASSAY_1">
      <parameter type-id="b576f3a0" />
      <parameter type-id="2ec103f3" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_set_text_attribute" mangled-name="assay_set_text_attribute" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_set_text_attribute@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="80f4b756" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_set_attribute" mangled-name="assay_set_attribute" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_set_attribute@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="95e97e5e" />
      <parameter type-id="505bed1a" />
      <parameter type-id="eaa32e2f" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_get_text_attribute" mangled-name="assay_get_text_attribute" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_get_text_attribute@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="9b23c9ad" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_get_attribute" mangled-name="assay_get_attribute" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_get_attribute@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="b576f3a0" />
      <parameter type-id="2ec103f3" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="1-unity_0_cxx.cxx" language="LANG_C_plus_plus_14">
    <array-type-def dimensions="1" type-id="3603a1b7" size-in-bits="3072" id="f5032810">
      <subrange length="3" type-id="f0981eeb" id="56f209d2" />
    </array-type-def>
    <type-decl name="signed char" size-in-bits="8" id="28577a57" />
    <typedef-decl name="__int8_t" type-id="28577a57" id="2171a512" />
    <typedef-decl name="__uint8_t" type-id="002ac4a6" id="c51d6389" />
    <typedef-decl name="int8_t" type-id="2171a512" id="ee31ee44" />
    <typedef-decl name="uint8_t" type-id="c51d6389" id="b96825af" />
    <type-decl name="unnamed-enum-underlying-type-8" is-anonymous="yes" size-in-bits="8" alignment-in-bits="8" id="4aba8549" />
    <type-decl name="unsigned char" size-in-bits="8" id="002ac4a6" />
    <qualified-type-def type-id="e0286592" const="yes" id="2403e9bb" />
    <pointer-type-def type-id="2403e9bb" size-in-bits="64" id="4328af43" />
    <qualified-type-def type-id="d25c4ac6" const="yes" id="2d9c7357" />
    <pointer-type-def type-id="2d9c7357" size-in-bits="64" id="4a49cdc7" />
    <qualified-type-def type-id="741a252f" const="yes" id="1094ac82" />
    <qualified-type-def type-id="41df289d" const="yes" id="672a121e" />
    <pointer-type-def type-id="672a121e" size-in-bits="64" id="9b3aa7dc" />
    <qualified-type-def type-id="95e97e5e" const="yes" id="2448a865" />
    <pointer-type-def type-id="2448a865" size-in-bits="64" id="6d60f45d" />
    <pointer-type-def type-id="95e97e5e" size-in-bits="64" id="7292109c" />
    <qualified-type-def type-id="eaa32e2f" const="yes" id="83be723c" />
    <pointer-type-def type-id="83be723c" size-in-bits="64" id="7acd98a2" />
    <namespace-decl name="std">
      <typedef-decl name="ptrdiff_t" type-id="95e97e5f" id="d368b855" />
      <typedef-decl name="size_t" type-id="f0981eeb" id="7a51dc7f" />
    </namespace-decl>
    <function-decl name="assay_fortran_is_on" mangled-name="assay_fortran_is_on" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_fortran_is_on@@ASSAY_1">
      <return type-id="95e97e5e" />
    </function-decl>
    <function-decl name="assay_fortran_check" mangled-name="assay_fortran_check" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_fortran_check@@ASSAY_1">
      <parameter type-id="4328af43" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_fortran_recorded_shape" mangled-name="assay_fortran_recorded_shape" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_fortran_recorded_shape@@ASSAY_1">
      <parameter type-id="80f4b756" />
      <parameter type-id="7292109c" />
      <return type-id="95e97e5e" />
    </function-decl>
    <function-decl name="assay_gfortran_check" mangled-name="assay_gfortran_check" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_gfortran_check@@ASSAY_1">
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="9b3aa7dc" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="6d60f45d" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="f6e4b3ec" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_gfortran_input" mangled-name="assay_gfortran_input" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_gfortran_input@@ASSAY_1">
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="9b3aa7dc" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="6d60f45d" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="f6e4b3ec" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_gfortran_output" mangled-name="assay_gfortran_output" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_gfortran_output@@ASSAY_1">
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="9b3aa7dc" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="f6e4b3ec" />
      <parameter type-id="6d60f45d" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="7acd98a2" />
      <parameter type-id="f6e4b3ec" />
      <return type-id="48b5725f" />
    </function-decl>
    <namespace-decl name="assay">
      <namespace-decl name="fortran">
        <enum-decl name="Category" id="f6b8574f">
          <underlying-type type-id="9cac1fee" />
          <enumerator name="Absent" value="0" />
          <enumerator name="Integer" value="1" />
          <enumerator name="Real" value="2" />
          <enumerator name="ExtendedReal" value="3" />
          <enumerator name="Complex" value="4" />
          <enumerator name="ExtendedComplex" value="5" />
          <enumerator name="Logical" value="6" />
          <enumerator name="Character" value="7" />
          <enumerator name="WideCharacter" value="8" />
          <enumerator name="Unknown" value="9" />
        </enum-decl>
        <class-decl name="Argument" size-in-bits="2112" is-struct="yes" visibility="default" id="169a52e5">
          <data-member access="public" layout-offset-in-bits="0">
            <var-decl name="first" type-id="eaa32e2f" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="64">
            <var-decl name="category" type-id="f6b8574f" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="96">
            <var-decl name="rank" type-id="95e97e5e" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="128">
            <var-decl name="element_bytes" type-id="9da381c4" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="192">
            <var-decl name="extents" type-id="4a5e5ce1" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="1152">
            <var-decl name="strides_bytes" type-id="4a5e5ce1" visibility="default" />
          </data-member>
        </class-decl>
        <class-decl name="AxisList" size-in-bits="1024" is-struct="yes" visibility="default" id="3603a1b7">
          <data-member access="public" layout-offset-in-bits="0">
            <var-decl name="count" type-id="9da381c4" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="64">
            <var-decl name="values" type-id="4a5e5ce1" visibility="default" />
          </data-member>
        </class-decl>
        <class-decl name="CheckArguments" size-in-bits="32064" is-struct="yes" visibility="default" id="e0286592">
          <data-member access="public" layout-offset-in-bits="0">
            <var-decl name="name" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="2112">
            <var-decl name="array" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="4224">
            <var-decl name="mask" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="6336">
            <var-decl name="ids" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="8448">
            <var-decl name="owned" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="10560">
            <var-decl name="atol" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="12672">
            <var-decl name="rtol" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="14784">
            <var-decl name="scaled" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="16896">
            <var-decl name="ulp" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="19008">
            <var-decl name="rel_l2" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="21120">
            <var-decl name="bits" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="23232">
            <var-decl name="forbid_nan" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="25344">
            <var-decl name="allow_type_change" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="27456">
            <var-decl name="file" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="29568">
            <var-decl name="mapped" type-id="169a52e5" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="31680">
            <var-decl name="layout" type-id="9b3aa7dc" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="31744">
            <var-decl name="stream" type-id="eaa32e2f" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="31808">
            <var-decl name="opencl_buffer" type-id="eaa32e2f" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="31872">
            <var-decl name="opencl_queue" type-id="eaa32e2f" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="31936">
            <var-decl name="has_opencl_buffer" type-id="95e97e5e" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="31968">
            <var-decl name="line" type-id="95e97e5e" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="32000">
            <var-decl name="role" type-id="95e97e5e" visibility="default" />
          </data-member>
        </class-decl>
        <class-decl name="GfortranDescriptor" size-in-bits="192" is-struct="yes" visibility="default" id="d25c4ac6">
          <member-type access="public">
            <enum-decl name="Type" id="24919a9b">
              <underlying-type type-id="4aba8549" />
              <enumerator name="Integer" value="1" />
              <enumerator name="Logical" value="2" />
              <enumerator name="Real" value="3" />
              <enumerator name="Complex" value="4" />
              <enumerator name="Character" value="5" />
            </enum-decl>
          </member-type>
          <member-type access="public">
            <class-decl name="Axis" size-in-bits="192" is-struct="yes" visibility="default" id="741a252f">
              <data-member access="public" layout-offset-in-bits="0">
                <var-decl name="lower_bound" type-id="d368b855" visibility="default" />
              </data-member>
              <data-member access="public" layout-offset-in-bits="64">
                <var-decl name="extent" type-id="d368b855" visibility="default" />
              </data-member>
              <data-member access="public" layout-offset-in-bits="128">
                <var-decl name="stride_bytes" type-id="d368b855" visibility="default" />
              </data-member>
            </class-decl>
          </member-type>
          <data-member access="public" layout-offset-in-bits="0">
            <var-decl name="first" type-id="eaa32e2f" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="64">
            <var-decl name="element_bytes" type-id="7a51dc7f" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="128">
            <var-decl name="version" type-id="95e97e5e" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="160">
            <var-decl name="rank" type-id="ee31ee44" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="168">
            <var-decl name="attribute" type-id="ee31ee44" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="176">
            <var-decl name="type" type-id="b96825af" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="184">
            <var-decl name="kind" type-id="b96825af" visibility="default" />
          </data-member>
        </class-decl>
        <class-decl name="GivenLayout" size-in-bits="14336" is-struct="yes" visibility="default" id="41df289d">
          <data-member access="public" layout-offset-in-bits="0">
            <var-decl name="global" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="1024">
            <var-decl name="first" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="2048">
            <var-decl name="ghosts" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="3072">
            <var-decl name="ghosts_low" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="4096">
            <var-decl name="ghosts_high" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="5120">
            <var-decl name="shared_high" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="6144">
            <var-decl name="halo" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="7168">
            <var-decl name="halo_corners" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="8192">
            <var-decl name="periodic_axes" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="9216">
            <var-decl name="periodic_flags" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="10240">
            <var-decl name="partial" type-id="3603a1b7" visibility="default" />
          </data-member>
          <data-member access="public" layout-offset-in-bits="11264">
            <var-decl name="reserved" type-id="f5032810" visibility="default" />
          </data-member>
        </class-decl>
        <namespace-decl name="">
          <typedef-decl name="Passed" type-id="4a49cdc7" id="f6e4b3ec" />
        </namespace-decl>
      </namespace-decl>
    </namespace-decl>
  </abi-instr>
</abi-corpus>
