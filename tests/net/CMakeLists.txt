add_subdirectory(cpu)
if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()
