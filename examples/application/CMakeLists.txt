# A whole application. Copy this folder, and build it against an installed dcg.
cmake_minimum_required(VERSION 3.21)
project(application C)
add_executable(application main.c)

find_package(dcg REQUIRED)
dcg_add_module(application filters.dcg)
