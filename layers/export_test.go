package layers

// OnStep has visit called before each step of an attempt.
func (l *Loader) OnStep(visit func(step string)) { l.reached = visit }
