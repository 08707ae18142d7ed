// Empty is the Go program that the runtime's size is measured from.
package main

func main() {}
