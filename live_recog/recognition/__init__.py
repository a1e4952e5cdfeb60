"""From codes to names: the model, the decision, the enrolment policy, refitting and evaluating."""
