# A user's project, which install_test.sh builds against an installed Weft.
cmake_minimum_required(VERSION 3.22)
project(user_project LANGUAGES CXX)
find_package(weft 0.1 REQUIRED)

add_executable(user_program user_program.cpp)
target_link_libraries(user_program PRIVATE weft::weft)
