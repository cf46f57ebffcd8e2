# A user's project that builds Weft as a part of itself, and installs both.
cmake_minimum_required(VERSION 3.22)
project(user_project LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_URL} GIT_TAG ${WEFT_COMMIT})
FetchContent_MakeAvailable(weft)

add_executable(user_program ../programs/user_program.cpp)
target_link_libraries(user_program PRIVATE weft::weft)
set_target_properties(user_program PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
install(TARGETS user_program)
