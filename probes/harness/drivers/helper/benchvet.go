// Builds for --drive add this file to Go's package testing, and put "plain" before the names of the
// five methods that it wraps. It reports each run of a benchmark to the file that BENCHVET_USAGE
// names, as driver.h describes. Its clocks are read outside the benchmark's wall time.

package testing

import (
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// A thread's time on a CPU, and in the queue for one.
type benchvetThread struct{ ran, queued time.Duration }

// Only one benchmark runs at a time.
var benchvet struct {
	path              string
	runs              int
	timing, parallel  bool
	cpuStart, cpuUsed time.Duration

	// When the timer was last reset; the threads were read between the two times.
	wallBefore, wallReset time.Time
	cpuReset              time.Duration
	threads               map[string]benchvetThread
	goroutine             int

	// Shared with the finalizer. Each level of sub-benchmarks has one goroutine.
	levels, collected, accompanied int32
}

func benchvetCPU() time.Duration {
	const processClock = 2
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, processClock, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}

func benchvetThreads() map[string]benchvetThread {
	threads := map[string]benchvetThread{}
	entries, _ := os.ReadDir("/proc/self/task")
	for _, entry := range entries {
		var thread benchvetThread
		text, _ := os.ReadFile("/proc/self/task/" + entry.Name() + "/schedstat")
		fmt.Sscan(string(text), &thread.ran, &thread.queued)
		threads[entry.Name()] = thread
	}
	return threads
}

// Goroutines are numbered as they start, exactly with one processor and else in batches of 16.
func benchvetNextGoroutine() (number int) {
	trace := make(chan []byte)
	go func() {
		text := make([]byte, 64)
		trace <- text[:runtime.Stack(text, false)]
	}()
	fmt.Sscanf(string(<-trace), "goroutine %d", &number)
	return number
}

// The collector has threads of its own, so each of its cycles looks for other goroutines.
func benchvetCollected(mark *[2]*int) {
	atomic.StoreInt32(&benchvet.collected, 1)
	if int32(runtime.NumGoroutine()) > atomic.LoadInt32(&benchvet.levels) {
		atomic.StoreInt32(&benchvet.accompanied, 1)
	}
	runtime.SetFinalizer(mark, benchvetCollected)
}

func (b *B) StartTimer() {
	if !benchvet.timing {
		benchvet.timing, benchvet.cpuStart = true, benchvetCPU()
	}
	b.plainStartTimer()
}

func (b *B) StopTimer() {
	b.plainStopTimer()
	if benchvet.timing {
		benchvet.timing = false
		benchvet.cpuUsed += benchvetCPU() - benchvet.cpuStart
	}
}

func (b *B) ResetTimer() {
	if benchvet.wallBefore = time.Now(); benchvet.path != "" {
		benchvet.goroutine, benchvet.threads = benchvetNextGoroutine(), benchvetThreads()
	}
	atomic.StoreInt32(&benchvet.collected, 0)
	atomic.StoreInt32(&benchvet.accompanied, 0)
	benchvet.wallReset, benchvet.cpuReset = time.Now(), benchvetCPU()
	benchvet.cpuStart, benchvet.cpuUsed = benchvet.cpuReset, 0
	b.plainResetTimer()
}

func (b *B) RunParallel(body func(*PB)) {
	benchvet.parallel = true
	b.plainRunParallel(body)
}

func (b *B) runN(n int) {
	if benchvet.runs++; benchvet.runs == 1 {
		benchvet.path = os.Getenv("BENCHVET_USAGE")
		runtime.SetFinalizer(new([2]*int), benchvetCollected)
	}
	run := benchvet.runs
	benchvet.timing, benchvet.parallel = false, false
	atomic.AddInt32(&benchvet.levels, 1)
	defer atomic.AddInt32(&benchvet.levels, -1)
	b.plainrunN(n)
	if benchvet.path != "" && benchvet.runs == run && b.N > 0 {
		benchvetReport(b)
	}
}

// Time that is neither on a CPU nor in the queue is a wait. More than all time takes threads, but
// on a busy machine the runtime's own overlap too, so that counts only beside other goroutines.
func benchvetReport(b *B) {
	wall, cpu := time.Since(benchvet.wallReset), benchvetCPU()-benchvet.cpuReset
	busy, ran := cpu, time.Duration(0)
	for name, thread := range benchvetThreads() {
		// The runtime's own threads queue at the same time as the one that does the work.
		if before := benchvet.threads[name]; 20*(thread.ran-before.ran) > cpu {
			busy += thread.queued - before.queued
		}
		ran += thread.ran
	}
	waited := 0.0
	if wall > busy {
		waited = float64(wall-busy) / float64(cpu+wall/1000)
	}
	overlaps := 10*busy > 11*time.Since(benchvet.wallBefore)
	others := atomic.LoadInt32(&benchvet.accompanied) > 0 ||
		int32(runtime.NumGoroutine()) > atomic.LoadInt32(&benchvet.levels)
	started, processors := benchvetNextGoroutine()-benchvet.goroutine-1, runtime.GOMAXPROCS(0)
	threads := benchvet.parallel || (processors == 1 && started > 1) ||
		(overlaps && (others || started > 32*processors)) ||
		(10*cpu > 11*wall && atomic.LoadInt32(&benchvet.collected) == 0)

	// A kernel that keeps no such times would hide both.
	file, err := os.OpenFile(benchvet.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0600)
	if err == nil && ran > 0 {
		fmt.Fprintf(file, "%s %g %.0f %t\n", b.Name(), float64(benchvet.cpuUsed)/float64(b.N),
			1e6*waited, threads)
	}
	file.Close()
}
