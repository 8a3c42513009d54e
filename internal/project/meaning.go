package project

// Meaning tells people what a column holds. It is no part of a feed's version.
type Meaning struct {
	Label       string `yaml:"label" json:"-"`
	Description string `yaml:"description" json:"-"`
}
