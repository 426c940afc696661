# decant_extended is the program with the formats and databases of tests/extension added, each by
# one folder and one line. Its tests build it. It takes seconds, since only the files that include
# a list are compiled again: the linker then has no use for their twins in the libraries.
add_executable(decant_extended EXCLUDE_FROM_ALL $<TARGET_OBJECTS:decant>)
target_link_libraries(decant_extended PRIVATE dc_app)
set(extended_lists ${PROJECT_BINARY_DIR}/extended)
target_include_directories(decant_extended BEFORE PRIVATE ${extended_lists})

# Adds the sources in tests/extension/MODULE/FOLDER, and LINE at the end of src/MODULE/list.def.
function(decant_extend module folder line)
  set(list ${PROJECT_SOURCE_DIR}/src/${module}/list.def)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(READ ${list} lines)
  file(CONFIGURE OUTPUT ${extended_lists}/${module}/list.def CONTENT "${lines}${line}\n" @ONLY)

  file(GLOB added CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/extension/${module}/${folder}/*.c)
  target_sources(decant_extended PRIVATE ${added})
  file(GLOB_RECURSE sources ${PROJECT_SOURCE_DIR}/src/*.c)
  foreach(source ${sources})
    file(STRINGS ${source} includes REGEX "^#include \"${module}/list\\.def\"")
    if(includes)
      target_sources(decant_extended PRIVATE ${source})
    endif()
  endforeach()
endfunction()

decant_extend(format pairs "DC_FORMAT(pairs)")
decant_extend(db toy "DC_DB_PRODUCT(toy, \"Toy\")")
