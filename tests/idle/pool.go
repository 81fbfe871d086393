// SPDX-License-Identifier: GPL-2.0
// Goroutines on threads of their own, which the runtime parks on futexes.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"time"
)

func main() {
	jobs, results := make(chan int), make(chan []byte)
	runtime.GOMAXPROCS(4)
	for i := 0; i < 4; i++ {
		go func() {
			runtime.LockOSThread()
			for size := range jobs {
				time.Sleep(time.Millisecond)
				results <- make([]byte, size)
			}
		}()
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		jobs <- 256 << 10
		fmt.Println(len(<-results))
	}
}
