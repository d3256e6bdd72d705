//! Codes a cluster's triangles as moves of a front that grows across its surface.
//!
//! The front is a ring of directed edges round the triangles so far. Each move takes the newest edge that is still
//! waiting, the gate, and says what lies beyond it. Any list of triangles can be coded; one that [`reorder`] has been
//! over costs about two bits for each.

use crate::Defect;
use crate::error::require;
use crate::payload::Quantised;

/// The next triangle does not lie beyond the gate.
const SKIP: u8 = 0;
/// Its third corner is the first vertex not yet met.
const FRESH: u8 = 1;
/// Its third corner is where the edge before the gate starts.
const BEFORE: u8 = 2;
/// Its third corner is where the edge after the gate ends.
const AFTER: u8 = 3;
/// Its third corner is given in full.
const GIVEN: u8 = 4;
/// How many kinds of move there are.
pub(super) const MOVES: u8 = 5;

/// The vertices from which one is predicted: the ends of the gate that led to it, and the corner behind that gate.
pub(super) type Sources = [u8; 3];

#[derive(Clone, Copy)]
struct Edge {
    from: u8,
    to: u8,
    behind: u8,
    closed: bool,
    before: u16,
    after: u16,
}

struct Front {
    edges: Vec<Edge>,
    waiting: Vec<u16>,
}

impl Front {
    fn new(triangles: usize) -> Self {
        Self { edges: Vec::with_capacity(3 * triangles), waiting: Vec::with_capacity(3 * triangles) }
    }

    fn edge(&mut self, edge: u16) -> &mut Edge {
        &mut self.edges[usize::from(edge)]
    }

    fn next_gate(&mut self) -> Option<Edge> {
        std::iter::from_fn(|| self.waiting.pop()).map(|edge| self.edges[usize::from(edge)]).find(|edge| !edge.closed)
    }

    /// The third corners that `BEFORE` and `AFTER` stand for.
    fn neighbours(&self, gate: Edge) -> [u8; 2] {
        [self.edges[usize::from(gate.before)].from, self.edges[usize::from(gate.after)].to]
    }

    fn add(&mut self, [from, to, behind]: [u8; 3], before: u16, after: u16) {
        self.waiting.push(self.edges.len() as u16);
        self.edges.push(Edge { from, to, behind, closed: false, before, after });
    }

    /// Starts a new ring round a triangle.
    fn start(&mut self, [a, b, c]: [u8; 3]) {
        let first = self.edges.len() as u16;
        self.add([a, b, c], first + 2, first + 1);
        self.add([b, c, a], first, first + 2);
        self.add([c, a, b], first + 1, first);
    }

    /// Replaces the gate by the two other edges of the triangle beyond it.
    fn cross(&mut self, gate: Edge, corner: u8) {
        let first = self.edges.len() as u16;
        self.add([gate.from, corner, gate.to], gate.before, first + 1);
        self.add([corner, gate.to, gate.from], first, gate.after);
        self.edge(gate.before).after = first;
        self.edge(gate.after).before = first + 1;
        self.close_pair(gate.before);
        self.close_pair(first + 1);
    }

    /// Takes an edge and the one after it out of the ring, if that one runs straight back.
    fn close_pair(&mut self, edge: u16) {
        let first = *self.edge(edge);
        let second = *self.edge(first.after);
        if !first.closed && first.from == second.to {
            self.edge(edge).closed = true;
            self.edge(first.after).closed = true;
            self.edge(first.before).after = second.after;
            self.edge(second.after).before = first.before;
        }
    }
}

/// Puts triangles in the order in which the front meets them, and vertices in the order of their first use.
pub(crate) fn reorder(cluster: &mut Quantised) {
    const NONE: u16 = u16::MAX;
    let source = std::mem::take(&mut cluster.triangles);
    // The corners at each vertex, as linked lists.
    let (mut first, mut next) = ([NONE; 256], vec![NONE; 3 * source.len()]);
    for (corner, &vertex) in source.as_flattened().iter().enumerate().rev() {
        next[corner] = std::mem::replace(&mut first[usize::from(vertex)], corner as u16);
    }
    let mut taken = vec![false; source.len()];
    let mut front = Front::new(source.len());
    cluster.triangles.reserve(source.len());
    for seed in 0..source.len() {
        if std::mem::replace(&mut taken[seed], true) {
            continue;
        }
        cluster.triangles.push(source[seed]);
        front.start(source[seed]);
        while let Some(gate) = front.next_gate() {
            let mut corner = first[usize::from(gate.to)];
            while corner != NONE {
                let (triangle, at) = (usize::from(corner / 3), usize::from(corner % 3));
                if !taken[triangle] && source[triangle][(at + 1) % 3] == gate.from {
                    let third = source[triangle][(at + 2) % 3];
                    taken[triangle] = true;
                    cluster.triangles.push([gate.to, gate.from, third]);
                    front.cross(gate, third);
                    break;
                }
                corner = next[usize::from(corner)];
            }
        }
    }

    let (mut renamed, mut order) = ([None; 256], Vec::with_capacity(cluster.positions.len()));
    for vertex in cluster.triangles.as_flattened_mut() {
        *vertex = *renamed[usize::from(*vertex)].get_or_insert_with(|| {
            order.push(usize::from(*vertex));
            (order.len() - 1) as u8
        });
    }
    fn permute<T: Copy>(values: &mut Vec<T>, order: &[usize]) {
        if !values.is_empty() {
            *values = order.iter().map(|&vertex| values[vertex]).collect();
        }
    }
    permute(&mut cluster.positions, &order);
    permute(&mut cluster.normals, &order);
    permute(&mut cluster.colours, &order);
    permute(&mut cluster.tangents, &order);
    permute(&mut cluster.parts, &order);
    cluster.uvs.iter_mut().for_each(|set| permute(set, &order));
}

/// The vertices met so far, each with its sources.
struct Met(Vec<Sources>);

impl Met {
    fn fresh(&self) -> u8 {
        self.0.len() as u8
    }

    /// A vertex that no gate leads to follows the one before it.
    fn note(&mut self, vertex: u8, gate: Option<Edge>) {
        if vertex == self.fresh() {
            self.0.push(gate.map_or([vertex.saturating_sub(1); 3], |gate| [gate.from, gate.to, gate.behind]));
        }
    }

    fn finish(mut self, vertices: usize) -> Vec<Sources> {
        while self.0.len() < vertices {
            self.note(self.fresh(), None);
        }
        self.0
    }
}

/// Appends the moves, and the corners that are given in full. Returns each vertex's sources, unless the vertices are
/// not in the order of their first use.
pub(super) fn encode(cluster: &Quantised, moves: &mut Vec<u8>, given: &mut Vec<u8>) -> Option<Vec<Sources>> {
    let mut front = Front::new(cluster.triangles.len());
    let mut met = Met(Vec::with_capacity(cluster.positions.len()));
    'triangles: for &[a, b, c] in &cluster.triangles {
        while let Some(gate) = front.next_gate() {
            if [a, b] != [gate.to, gate.from] {
                moves.push(SKIP);
                continue;
            }
            moves.push(match front.neighbours(gate) {
                _ if c == met.fresh() => FRESH,
                [before, _] if c == before => BEFORE,
                [_, after] if c == after => AFTER,
                _ => {
                    given.push(met.fresh().checked_sub(c)?);
                    GIVEN
                }
            });
            met.note(c, Some(gate));
            front.cross(gate, c);
            continue 'triangles;
        }
        for vertex in [a, b, c] {
            given.push(met.fresh().checked_sub(vertex)?);
            met.note(vertex, None);
        }
        front.start([a, b, c]);
    }
    Some(met.finish(cluster.positions.len()))
}

/// Returns the triangles, whose corners are all below `vertices`, and each vertex's sources, which come before it.
pub(super) fn decode(
    [vertices, triangles]: [u8; 2],
    moves: &mut impl Iterator<Item = u8>,
    given: &mut impl Iterator<Item = u8>,
) -> Result<(Vec<[u8; 3]>, Vec<Sources>), Defect> {
    let broken = || Defect::new("frame", "the moves of a cluster make no triangles");
    let mut list = Vec::with_capacity(triangles.into());
    let mut front = Front::new(triangles.into());
    let mut met = Met(Vec::with_capacity(vertices.into()));
    let mut given = |met: &Met| given.next().and_then(|back| met.fresh().checked_sub(back)).ok_or_else(broken);
    let meet = |met: &mut Met, vertex: u8, gate| -> Result<u8, Defect> {
        require!(vertex < vertices, "frame", "a triangle names vertex {vertex} of {vertices}");
        met.note(vertex, gate);
        Ok(vertex)
    };
    while list.len() < triangles.into() {
        let Some(gate) = front.next_gate() else {
            let mut corner = || given(&met).and_then(|vertex| meet(&mut met, vertex, None));
            let triangle = [corner()?, corner()?, corner()?];
            list.push(triangle);
            front.start(triangle);
            continue;
        };
        let corner = match moves.next().ok_or_else(broken)? {
            SKIP => continue,
            FRESH => met.fresh(),
            BEFORE => front.neighbours(gate)[0],
            AFTER => front.neighbours(gate)[1],
            _ => given(&met)?,
        };
        list.push([gate.to, gate.from, meet(&mut met, corner, Some(gate))?]);
        front.cross(gate, corner);
    }
    Ok((list, met.finish(vertices.into())))
}
