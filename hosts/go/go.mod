module dbmf

go 1.19
