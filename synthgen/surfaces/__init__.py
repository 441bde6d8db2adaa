"""Photos to depth, normals, classes and planes."""
