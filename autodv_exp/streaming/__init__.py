"""More rows than memory holds: a sample of a folder of Parquet parts is fitted, and the rest placed part by part."""
