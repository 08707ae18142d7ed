// Package bench holds Quarry's benchmarks. docs/performance.md says how to run
// them, and the peers program beside them compares Quarry with other libraries.
package bench
