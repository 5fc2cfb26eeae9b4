//! Why an instruction stays where it is.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// No edge has the value.
    Unavailable,
    /// A copy would need an operand that its edge lacks.
    Greedy,
    Unsplittable,
    /// The value would only move to the end of the previous trip.
    BackEdge,
    NotAnticipated,
    TooManyCopies,
    /// A phi would cost the machine more than the instruction does.
    Cheap,
    /// The loop has no register to hold the value in.
    NoRegister,
    OperandUnavailable,
    OperandLive,
    DeeperLoop,
    /// The loop may run the instruction less often than it is entered.
    Rare,
    Budget,
}

impl Refusal {
    /// Of its counter.
    pub fn name(self) -> &'static str {
        match self {
            Refusal::Unavailable => "unavailable",
            Refusal::Greedy => "greedy",
            Refusal::Unsplittable => "unsplittable-edge",
            Refusal::BackEdge => "back-edge",
            Refusal::NotAnticipated => "not-anticipated",
            Refusal::TooManyCopies => "too-many-copies",
            Refusal::Cheap => "too-cheap",
            Refusal::NoRegister => "no-register",
            Refusal::OperandUnavailable => "operand-unavailable",
            Refusal::OperandLive => "operand-live",
            Refusal::DeeperLoop => "deeper-loop",
            Refusal::Rare => "rarely-run",
            Refusal::Budget => "budget-spent.search",
        }
    }
}
