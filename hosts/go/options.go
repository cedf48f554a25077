package dbmf

// #include <dbmf.h>
import "C"

import "math"

// A Policy says what the factors do after an event.
type Policy uint32

const (
	// Adaptive starts from nothing, settles after each event, and replaces weak factors by better ones.
	Adaptive Policy = C.DBMF_ADAPTIVE
	// Online is the paper's Algorithm 1. It grows the factors that a fit or the host gave it, and makes none itself.
	Online Policy = C.DBMF_ONLINE
)

// Options are the settings of a model. A zero field asks for its default.
type Options struct {
	// Rank is the most factors, from 1 to 4,096. It is required, except with AutoRank, where the default is 512.
	Rank int
	// AutoRank keeps only as many factors as shorten the description length.
	AutoRank bool
	// Policy is Adaptive by default.
	Policy Policy
	// Effort is the work that an event earns the adaptive policy, in percent. The default is 100.
	Effort int
	// MissCost is the price of an uncovered 1, and ExtraCost that of a covered 0: up to 1,000, and 1 by default.
	MissCost, ExtraCost int
	// Tiling never covers a 0.
	Tiling bool
	// RefineEvery refines in full after this many additions. The default is never.
	RefineEvery uint64
	// Seed fixes the random choices: the same events and seed give the same factors everywhere.
	Seed uint64
}

func (o Options) c() *C.dbmf_options {
	flags := map[bool]C.uint32_t{true: 1}
	return &C.dbmf_options{
		size: C.sizeof_dbmf_options, rank: narrow(o.Rank), auto_rank: flags[o.AutoRank], policy: C.dbmf_policy(o.Policy),
		effort: narrow(o.Effort), miss_cost: narrow(o.MissCost), extra_cost: narrow(o.ExtraCost), tiling: flags[o.Tiling],
		refine_every: C.uint64_t(o.RefineEvery), seed: C.uint64_t(o.Seed),
	}
}

func optionsOf(o C.dbmf_options) Options {
	return Options{
		Rank: int(o.rank), AutoRank: o.auto_rank != 0, Policy: Policy(o.policy),
		Effort: int(o.effort), MissCost: int(o.miss_cost), ExtraCost: int(o.extra_cost), Tiling: o.tiling != 0,
		RefineEvery: uint64(o.refine_every), Seed: uint64(o.seed),
	}
}

// A MemoryOption is a setting that belongs to this process, and so to no snapshot.
type MemoryOption struct{ limit uint64 }

// MemoryLimit caps the bytes that a model or a scorer holds at once; 0 means no limit. Go's own limits do not see those
// bytes.
func MemoryLimit(bytes uint64) MemoryOption { return MemoryOption{bytes} }

func memoryOf(options []MemoryOption) *C.dbmf_memory {
	memory := C.dbmf_memory{size: C.sizeof_dbmf_memory}
	for _, option := range options {
		memory.limit = C.size_t(option.limit)
		if uint64(memory.limit) != option.limit {
			memory.limit = 0
		}
	}
	return &memory
}

// A Method is a way to factorize all the cells at once.
type Method uint32

const (
	// Search is greedy growth, local search and annealing. It reaches the lowest cost.
	Search Method = C.DBMF_SEARCH
	// Asso picks among candidates that come from associations between lines.
	Asso Method = C.DBMF_ASSO
	// Panda lowers the cost plus the number of memberships, so it may stop short of the rank.
	Panda Method = C.DBMF_PANDA
	// MDL is Asso at the rank and τ with the shortest description. The model's rank is the most that it may pick.
	MDL Method = C.DBMF_MDL
)

// UntilDone is the Budget of a search that goes on until its context is done.
const UntilDone uint64 = math.MaxUint64

// FitOptions are the settings of one fit. Rank, costs, tiling and seed are the model's.
type FitOptions struct {
	// Method is Search by default.
	Method Method
	// Tau is Asso's threshold, above 0 and at most 1. The default is the best of 0.1 to 0.9.
	Tau float64
	// Candidates is the side whose lines make Asso's candidates. On a long, narrow matrix the short side is far quicker.
	Candidates Side
	// Budget is the work after which the search stops. The default is in proportion to the 1s.
	Budget uint64
}

func (o FitOptions) c() *C.dbmf_fit_options {
	return &C.dbmf_fit_options{
		size: C.sizeof_dbmf_fit_options, method: C.dbmf_method(o.Method), tau: C.double(o.Tau),
		candidates: C.dbmf_side(o.Candidates), budget: C.uint64_t(o.Budget),
	}
}
