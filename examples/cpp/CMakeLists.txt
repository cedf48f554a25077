cmake_minimum_required(VERSION 3.21)
project(recommender CXX)

find_package(dbmf REQUIRED)
find_package(Threads REQUIRED)
add_executable(recommender main.cpp)
target_compile_features(recommender PRIVATE cxx_std_17)
target_link_libraries(recommender PRIVATE dbmf::dbmf Threads::Threads)
