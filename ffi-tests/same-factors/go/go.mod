module factors

go 1.19

require dbmf v0.0.0

replace dbmf => ../../../hosts/go
