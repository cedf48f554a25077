module killed

go 1.19
