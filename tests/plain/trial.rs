//! Runs a script on two models and the twin, and panics where any of them disagree.
//!
//! The *subject* takes events one at a time, on a host's allocator that may fail, and is saved and loaded now and
//! then. The *control* takes them in batches, with another kernel, and is left in peace. Their snapshots must be equal.
//! The twin works out the factors wherever the paper fixes them, and otherwise copies them to recount the rest.

use std::collections::BTreeMap;
use std::ops::Range;

use dbmf::{Error, FitOptions, Kernel, Memory, Model, Options, Policy, Result, Scorer, Side};

use super::arena::Arena;
use super::ids::id_of;
use super::recount::{assert_settled, factors_of, members_of, recount, review_scorer};
use super::script::{Change, Script, Step};
use super::twin::{Members, Twin};

pub fn snapshot(model: &Model) -> Vec<u8> {
    model.to_bytes(b"").unwrap()
}

pub fn set_factors(model: &mut Model, factors: &[Members]) -> Result<()> {
    let ids = |members| Side::BOTH.map(|side| lines(members, side));
    model.set_factors(factors.iter().map(|members| ids(members).into()), None)
}

fn lines(members: &Members, side: Side) -> impl Iterator<Item = dbmf::Id<'static>> {
    members[side as usize].iter().copied().map(id_of)
}

pub struct Trial {
    pub subject: Model,
    control: Model,
    pub twin: Twin,
    scorer: Option<Scorer>,
    kernel: Kernel,
    /// Whether the next refinement starts at the first factor, as the twin's does. An unfinished one goes on elsewhere.
    at_rest: bool,
    /// Additions since `refine_every` last fell due.
    additions: u64,
    events: u64,
    /// The version and the members of each living factor, by id.
    living: BTreeMap<u64, (u64, Members)>,
    highest_id: u64,
    skipped: u64,
    /// Calls that failed for want of memory.
    pub failures: usize,
    /// Steps of the script in which the subject left something out for want of memory.
    pub skips: u64,
    /// Last, so that it is dropped after the subject.
    pub arena: Box<Arena>,
}

impl Trial {
    /// Runs a whole script, with a recount after each step.
    pub fn run(script: &Script, kernel: Kernel) -> Self {
        let mut trial = Self::new(script.size, script.options, kernel, 0..0);
        for step in &script.steps {
            trial.step(step);
            trial.recount();
        }
        trial
    }

    /// Starts with an allocator that refuses the requests `refused`.
    pub fn new(size: [usize; 2], options: Options, kernel: Kernel, refused: Range<usize>) -> Self {
        let arena = Arena::new();
        arena.refuse(refused);
        let mut failures = 0;
        let mut subject = Model::with_memory(options, arena.memory()).unwrap_or_else(|error| {
            assert_eq!((error, arena.held.get()), (Error::OutOfMemory, 0));
            failures += 1;
            arena.refuse(0..0);
            Model::with_memory(options, arena.memory()).unwrap()
        });
        subject.set_kernel(kernel);
        let (control, twin, living) = (Model::new(options).unwrap(), Twin::new(size, options), BTreeMap::new());
        let [additions, events, highest_id, skipped] = [0; 4];
        Self {
            subject,
            control,
            twin,
            scorer: None,
            kernel,
            at_rest: true,
            additions,
            events,
            living,
            highest_id,
            skipped,
            failures,
            skips: 0,
            arena,
        }
    }

    pub fn recount(&self) {
        recount(&self.subject, &self.twin);
        assert_eq!(self.subject.stats().events, self.events);
        self.scorer.iter().for_each(|scorer| review_scorer(scorer, &self.subject, &self.twin));
    }

    pub fn step(&mut self, step: &Step) {
        match step {
            Step::Events(changes) => self.apply(changes),
            Step::Refine { budget } => self.refine(*budget),
            Step::SetOptions(options) => self.set_options(*options),
            Step::SetFactors(factors) => self.set_factors(factors),
            Step::Fit(how) => self.fit(how),
            Step::SetBloom(rate) => self.attempt(|model| model.set_bloom(*rate)).unwrap(),
            Step::NewScorer => self.scorer = Some(Scorer::new(&self.subject, Memory::default(), None).unwrap()),
            Step::Reload => self.reload(),
            Step::Starve(requests) => self.arena.refuse(requests.clone()),
        }
        self.follow_factors();
        let (stats, bytes) = (self.subject.stats(), snapshot(&self.subject));
        assert_eq!(stats.bytes, self.arena.held.get() as u64);
        if std::mem::replace(&mut self.skipped, stats.skipped) < stats.skipped {
            self.skips += 1;
            // A step that was left out for want of memory may have changed the course of the subject.
            self.control = Model::from_bytes(&bytes, Memory::default(), None).unwrap().0;
        }
        assert!(bytes == snapshot(&self.control), "the snapshots differ after {step:?}");
    }

    /// Calls the subject. If memory runs out, nothing may have changed, and the same call must work with memory.
    fn attempt<T>(&mut self, mut call: impl FnMut(&mut Model) -> Result<T>) -> Result<T> {
        match call(&mut self.subject) {
            Err(Error::OutOfMemory) => {
                self.failures += 1;
                self.recount();
                assert_eq!(self.subject.stats().bytes, self.arena.held.get() as u64);
                self.arena.refuse(0..0);
                call(&mut self.subject)
            }
            outcome => outcome,
        }
    }

    /// Takes over factors that the twin cannot work out for itself.
    fn adopt(&mut self) {
        self.twin.set_factors(factors_of(&self.subject));
    }

    /// Checks that the factors are the twin's, and that their ids and versions tell a host what has changed.
    fn follow_factors(&mut self) {
        let mut living = BTreeMap::new();
        assert_eq!(self.subject.factors().count(), self.twin.factors().len());
        for (factor, expected) in self.subject.factors().zip(self.twin.factors()) {
            let (id, version, members) = (factor.id(), factor.version(), members_of(factor));
            assert_eq!(&members, expected);
            match self.living.get(&id) {
                None => assert!(id > self.highest_id, "id {id} is used again"),
                Some((before, same)) if *same == members => assert!(version >= *before),
                Some((before, _)) => assert!(version > *before, "factor {id} changed under one version"),
            }
            assert!(living.insert(id, (version, members)).is_none(), "two factors have id {id}");
        }
        for id in self.living.keys() {
            assert_eq!(self.subject.factor(*id).is_ok(), living.contains_key(id));
        }
        self.highest_id = living.keys().copied().fold(self.highest_id, u64::max);
        self.living = living;
    }

    fn apply(&mut self, changes: &[Change]) {
        let changed = changes.iter().filter(|&&change| self.update(change)).count();
        let batch = self.control.apply(changes.iter().map(|change| change.event()));
        assert_eq!((batch.applied, batch.result), (changes.len(), Ok(())));
        // Which lines exist depends on the factors, and so on the steps that were left out.
        assert!(batch.changed == changed || self.subject.stats().skipped > self.skipped);
    }

    fn update(&mut self, change: Change) -> bool {
        let options = self.twin.options;
        let failures = self.failures;
        let changed = self.attempt(|model| model.update(change.event())).unwrap();
        assert!(failures == self.failures || matches!(change, Change::Add(_)), "a removal needed memory");
        let expected = match change {
            Change::Add(cell) => self.twin.set(cell),
            Change::Remove(cell) => self.twin.clear(cell),
            Change::RemoveLine(side, line) => self.twin.clear_line(side, line),
        };
        assert_eq!(changed, expected, "{change:?}");
        if !changed {
            return false;
        }
        self.events += 1;
        let due = matches!(change, Change::Add(_)) && options.refine_every > 0 && {
            self.additions += 1;
            self.additions >= options.refine_every
        };
        match (options.policy, change) {
            (Policy::Online, Change::Add(cell)) => self.twin.update_online(cell),
            (Policy::Online, _) => {}
            (Policy::Adaptive, _) => {
                self.at_rest = false;
                self.adopt();
            }
        }
        if due {
            self.additions = 0;
            self.follow_full_refinement();
        } else if options.policy == Policy::Online {
            // Here no line can leave and come back, so a version moves only if the members do.
            for factor in self.subject.factors() {
                let (version, members) = &self.living[&factor.id()];
                assert_eq!(factor.version() == *version, members_of(factor) == *members);
            }
        }
        self.follow_factors();
        true
    }

    fn follow_full_refinement(&mut self) {
        if self.at_rest && self.twin.options.policy == Policy::Online {
            self.twin.refine();
        } else {
            self.adopt();
            assert_settled(&self.twin);
        }
        self.at_rest = true;
    }

    fn refine(&mut self, budget: Option<u64>) {
        let before = self.subject.stats().cost;
        let finished = self.subject.refine(budget, None);
        assert!(finished || budget.is_some());
        assert!(self.control.refine(budget, None) == finished || self.subject.stats().skipped > self.skipped);
        assert!(self.subject.stats().cost <= before);
        if finished {
            self.follow_full_refinement();
        } else {
            self.at_rest = false;
            self.adopt();
        }
    }

    fn set_options(&mut self, options: Options) {
        let refused = options.tiling && self.twin.covers_a_zero(self.twin.factors());
        let outcome = self.attempt(|model| model.set_options(options));
        assert_eq!(self.control.set_options(options), outcome);
        assert_eq!(outcome.is_err(), refused, "{outcome:?}");
        if !refused {
            self.twin.set_options(options);
        }
    }

    fn set_factors(&mut self, factors: &[Members]) {
        let options = self.twin.options;
        let refused =
            factors.len() > options.rank.most() as usize || options.tiling && self.twin.covers_a_zero(factors);
        let outcome = self.attempt(|model| set_factors(model, factors));
        assert_eq!(set_factors(&mut self.control, factors), outcome);
        assert_eq!(outcome.is_err(), refused, "{outcome:?}");
        if !refused {
            self.twin.set_factors(factors.to_vec());
        }
    }

    fn fit(&mut self, how: &FitOptions) {
        self.attempt(|model| model.fit(how, None)).unwrap();
        self.control.fit(how, None).unwrap();
        self.adopt();
    }

    fn reload(&mut self) {
        let position = self.events.to_le_bytes();
        let (bytes, memory) = (self.subject.to_bytes(&position).unwrap(), self.arena.memory());
        let (loaded, host_bytes) = self.attempt(|_| Model::from_bytes(&bytes, memory, None)).unwrap();
        assert_eq!(*host_bytes, position);
        (self.subject, self.skipped) = (loaded, 0);
        self.subject.set_kernel(self.kernel);
    }
}
