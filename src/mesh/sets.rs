//! Disjoint sets of small numbers.

/// Union-find in which the lowest member stands for each set.
#[derive(Clone)]
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The number of each member's set, and the lowest member of each set.
    pub fn numbered(mut self) -> (Vec<u32>, Vec<u32>) {
        let (mut set_of, mut firsts) = (Vec::with_capacity(self.0.len()), Vec::new());
        for member in 0..self.0.len() as u32 {
            let first = self.find(member);
            if first == member {
                set_of.push(firsts.len() as u32);
                firsts.push(member);
            } else {
                set_of.push(set_of[first as usize]);
            }
        }
        (set_of, firsts)
    }
}
