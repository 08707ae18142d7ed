// Package export writes assets in formats that other programs read.
package export
