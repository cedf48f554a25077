package main

// #define _GNU_SOURCE
// #include <sched.h>
//
// static cpu_set_t own, others;
// static void divide_cores(void) {
//   sched_getaffinity(0, sizeof others, &others);
//   CPU_SET(sched_getcpu(), &own);
//   CPU_XOR(&others, &others, &own);
// }
// static int use_own_core(void) { return sched_setaffinity(0, sizeof own, &own); }
// static int use_other_cores(int thread) { return sched_setaffinity(thread, sizeof others, &others); }
import "C"

import (
	"log"
	"os"
	"runtime"
	"strconv"

	. "benches/bench"
)

// reserveCore moves every thread off one core. New threads inherit that, as Go never starts one from a locked thread.
func reserveCore() {
	C.divide_cores()
	for _, thread := range Must(os.ReadDir("/proc/self/task")) {
		if C.use_other_cores(C.int(Must(strconv.Atoi(thread.Name())))) != 0 {
			log.Fatal("it needs two cores")
		}
	}
}

// takeReservedCore ties the calling goroutine to that core for good.
func takeReservedCore() {
	runtime.LockOSThread()
	if C.use_own_core() != 0 {
		log.Fatal("cannot move the writer to its core")
	}
}
