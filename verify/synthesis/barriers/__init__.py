"""Finding a schedule of barriers under which a search learner learns every target."""
