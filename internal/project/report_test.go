package project

import (
	"testing"

	"go.yaml.in/yaml/v3"
	"gotest.tools/v3/assert"
)

func TestAUnitSaysHowLargeItIs(t *testing.T) {
	for written, want := range map[string]int32{
		"万元": 4, "亿元": 8, "千万元": 7, "千元": 3, "千瓦时": 0, "人民币万元": 4, "（萬元）": 4, "万千瓦时": 4, "元/万笔": 0, "CNY thousands": 3, "Million CNY": 6, "mg/L": 0, "'%'": 0, "{unit: 万元, divide_by: 1}": 0, "{unit: t, divide_by: 1000}": 3,
	} {
		var show Show
		assert.NilError(t, yaml.Unmarshal([]byte(written), &show))
		assert.Equal(t, show.Shift, want, written)
	}
	assert.ErrorContains(t, yaml.Unmarshal([]byte("{divide_by: 12}"), new(Show)), "power of ten")
}
