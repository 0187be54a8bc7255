cmake_minimum_required(VERSION 3.25)
project(awt_waits LANGUAGES CXX)

find_package(ampflow REQUIRED)
add_executable(awt_waits awt_waits.cc)
target_link_libraries(awt_waits PRIVATE ampflow::engine ampflow::traces)
