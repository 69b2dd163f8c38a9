package files

import (
	"sync"

	"github.com/spargo-la/spargo/internal/par"
)

// Pipeline passes a file through three stages, a block at a time. fill and
// drain run on the calling goroutine, in the file's order; work runs on all
// cores. fill reports whether more blocks follow. Drained blocks are filled
// again, so memory does not grow with the file.
func Pipeline[Block any](fill func(*Block) bool, work func(*Block), drain func(*Block) error) error {
	type slot struct {
		block   Block
		working sync.WaitGroup
	}
	var queue []*slot
	defer func() {
		for _, s := range queue {
			s.working.Wait()
		}
	}()
	cores := make(chan struct{}, par.Threads())
	depth := blocksPerCore * cap(cores)
	for more := true; more || len(queue) > 0; {
		var s *slot
		if more && len(queue) < depth {
			s = new(slot)
		} else {
			s, queue = queue[0], queue[1:]
			s.working.Wait()
			if err := drain(&s.block); err != nil {
				return err
			}
			if !more {
				continue
			}
		}
		if more = fill(&s.block); more && cap(cores) > 1 {
			s.working.Go(func() {
				cores <- struct{}{}
				work(&s.block)
				<-cores
			})
		} else {
			work(&s.block) // so a small file wakes no other core
		}
		queue = append(queue, s)
	}
	return nil
}

// blocksPerCore keeps the cores busy while the caller waits for the oldest block.
const blocksPerCore = 4
