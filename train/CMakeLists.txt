if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()
