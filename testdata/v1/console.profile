(profile
  (from desktop)
  (texture (max-side 2048) (alpha-cutoff 0.5))
  (mesh (levels 2))
  (compression lz4)
  (budget (cpu-memory 256MiB) (gpu-memory 1GiB) (triangles 2000000) (read-rate 200Mbps) (workers 3) (frame-time 8ms) (texture-quality medium))
)
