package main

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/decant-etl/decant/internal/base/message"
)

type jsonError struct {
	Code    message.Code `json:"code"`
	Message string       `json:"message"`
}

// listErrors ends standard error with a line of JSON, for a program that has asked for JSON.
func (a *cli) listErrors(err error) {
	if !a.json {
		return
	}
	var list []jsonError
	for _, one := range split(err) {
		list = append(list, jsonError{message.CodeOf(one), a.reword(one.Error())})
	}
	_ = json.NewEncoder(a.stderr).Encode(map[string][]jsonError{"errors": list})
}

// split undoes errors.Join. Other errors that wrap several have words of their own, and stay whole.
func split(err error) (list []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || reflect.TypeOf(err) != reflect.TypeOf(errors.Join(err, err)) {
		return []error{err}
	}
	for _, one := range joined.Unwrap() {
		list = append(list, split(one)...)
	}
	return list
}
