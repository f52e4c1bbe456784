assay-fingerprint 1
folder / d31e02c1
bytes /history.csv opaque1 [24] other hash=e0b80f7b6317186de96293855b35544a ce599d1a
bytes /mesh.vtk opaque1 [75] other hash=52ba33621b751d61afc2597e95c6b242 ab8e4c6e
bytes /run.log opaque1 [23] other hash=707aff5e80789e5c2f823829dbc52eca 2507b5f5
folder /x.zarr c05505cd
bytes /x.zarr/.zarray opaque1 [134] other hash=e5ad9d9d8a2605da67bf04eea5b4b352 800860d5
bytes /x.zarr/0 opaque1 [2] other hash=85b594798291dec31bf367a6e453b9a4 929e8546
end 9 3240137c
