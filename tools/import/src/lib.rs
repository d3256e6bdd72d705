//! Mesh files to plain meshes and materials, for vgeo.
