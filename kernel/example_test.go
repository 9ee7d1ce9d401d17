package kernel_test

import (
	"fmt"
	"log"

	"github.com/rdlab-go/rdlab/kernel"
)

func ExampleChoose() {
	_, choice, err := kernel.Choose("builtin")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choice)
	// Output: using the built-in kernel
}
