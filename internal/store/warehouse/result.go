package warehouse

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/chcol"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/export"
)

// Select writes a query's result, whatever its columns, and leaves w open.
func (c *Client) Select(ctx context.Context, query string, params Params, w export.Writer) error {
	return c.queryWhole(ctx, query, params, func(rows driver.Rows) error {
		columns, types := export.Columns(rows.Columns()...), rows.ColumnTypes()
		ticks := make([]time.Duration, len(types))
		for i, column := range types {
			columns[i].Type, ticks[i] = ExportType(column.DatabaseTypeName()), tickOf(column.DatabaseTypeName())
		}
		if err := w.Header(columns); err != nil {
			return err
		}
		targets, values := make([]any, len(types)), make([]export.Value, len(types))
		for rows.Next() {
			for i, column := range types {
				scanType := column.ScanType()
				if scanType == nil || strings.Contains(column.DatabaseTypeName(), "Nullable(Nothing)") && scanType.Kind() != reflect.Slice {
					scanType = reflect.TypeFor[*string]()
				}
				targets[i] = reflect.New(scanType).Interface()
			}
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			for i := range types {
				values[i] = c.cell(reflect.ValueOf(targets[i]), ticks[i])
			}
			if err := w.Row(values); err != nil {
				return err
			}
		}
		return nil
	})
}

// cell converts a scanned value. Dates and times scan alike, so the column's tick tells them apart.
func (c *Client) cell(v reflect.Value, tick time.Duration) export.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		return export.Value{}
	}
	switch value := v.Interface().(type) {
	case time.Time:
		if tick > 0 {
			return export.Time(unwrapped(value, tick), c.Zone)
		}
		return export.Text(value.Format(time.DateOnly))
	case chcol.Variant:
		return c.cell(reflect.ValueOf(value.Any()), tickOf(value.Type()))
	case chcol.JSON:
		return c.cell(reflect.ValueOf(value.NestedMap()), tick)
	case decimal.Decimal:
		return export.Number(value.StringFixed(max(0, -value.Exponent())))
	case big.Int:
		return export.Number(value.String())
	case bool:
		return export.Bool(value)
	case fmt.Stringer:
		return export.Text(value.String())
	}
	switch {
	case v.CanInt() || v.CanUint():
		return export.Number(fmt.Sprint(v))
	case v.CanFloat():
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return export.Value{} // JSON has no such numbers
		}
		return export.Number(strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits()))
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		items := make([]export.Value, v.Len())
		for i := range items {
			items[i] = c.cell(v.Index(i), tick)
		}
		return export.List(items)
	case v.Kind() == reflect.Map:
		items := map[string]export.Value{}
		for key, item := range v.Seq2() {
			items[c.cell(key, tick).Text] = c.cell(item, tick)
		}
		return export.Object(items)
	}
	return export.Text(fmt.Sprint(v))
}
